// The server's remarks, which are written for someone at a terminal, in words for someone at this page.

const FOR_THE_PAGE = [
  [/unsupported type;/g, "this kind of file cannot be read;"],
  [/, or if it is code, name it with --include/g, ""],
  [/if it is a scan, name it with --include and /g, ""],
  [/ with no text layer/g, ", with no text in it"],
  [/install selfrag's `ocr` extra/g, "whoever runs this server can turn on text recognition (OCR)"],
  [/damaged \(.*?\);/g, "damaged;"], // "damaged (Failed to load document (PDFium: Data format error).);"
  [/, or --model\./g, ", or a server with a chat model."],
  [/`selfrag status` lists why/g, "the list of documents says why"],
];

export function inPlainWords(remark) {
  let plain = remark;
  for (const [written, wording] of FOR_THE_PAGE) plain = plain.replace(written, wording);
  return plain;
}
