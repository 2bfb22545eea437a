"""Fine-tune a causal language model to write reflection tokens, on the rows that `selfrag distil` wrote.

python -m training.train ROWS.jsonl --out FOLDER
accelerate launch --multi_gpu -m training.train ROWS.jsonl --out FOLDER --model NAME --batch 8
"""

import argparse
import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    PreTrainedTokenizerBase,
    Trainer,
    TrainingArguments,
    set_seed,
)

from selfrag.models.reflection import form
from training.masking import IGNORED, labels_for
from training.new_tokens import HeadRows, add_tokens
from training.ordering import Row, easy_first

GROUPS = {
    "retrieval": form.RETRIEVAL_TOKENS,
    "relevance": form.RELEVANCE_TOKENS,
    "support": form.SUPPORT_TOKENS,
    "utility": form.UTILITY_TOKENS,
}
# In the loss, beside any other reflection token's 1. A row has many words, and relevance is the hardest to learn.
WORD_WEIGHT, RELEVANCE_WEIGHT = 0.2, 5


def adapters(layers: int, rank: int) -> LoraConfig:
    """LoRA on attention. The lowest quarter of the layers is left alone, which spares it the backward pass."""
    return LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules=["q_proj", "k_proj", "v_proj", "o_proj"],
        layers_to_transform=list(range(layers // 4, layers)),
    )


def read_rows(paths: list[Path]) -> list[Row]:
    rows = []
    for path in paths:
        for fields in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            rows.append(Row(fields["instruction"], fields["output"], fields["kind"], fields["documents"]))
    return rows


def encoded(rows: list[Row], tokenizer: PreTrainedTokenizerBase, most_tokens: int) -> list[dict[str, list[int]]]:
    """A row that is too long is left out, since to cut it would lose its judgements."""
    examples = []
    for row in rows:
        prompt = form.prompt(row.instruction)
        text = prompt + row.output
        encoding = tokenizer(text, return_offsets_mapping=True)
        labels = labels_for(text, len(prompt), encoding["input_ids"], encoding["offset_mapping"])
        if len(labels) < most_tokens:
            end = [tokenizer.eos_token_id]
            examples.append({"input_ids": encoding["input_ids"] + end, "labels": labels + end})
    return examples


class ReflectionTrainer(Trainer):
    """Works out logits only where there is a loss, and weighs the reflection tokens above the words.

    It logs the mean loss on each group of tokens. At 0.69, relevance is no better than the toss of a coin.
    """

    def __init__(self, token_ids: list[int], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.model_accepts_loss_kwargs = False  # so that the Trainer averages over accumulated batches
        self._tokens = dict(zip(token_ids, form.TOKENS, strict=True))
        self._losses: dict[str, list[float]] = {token: [] for token in form.TOKENS}

    def compute_loss(self, model: Any, inputs: Any, return_outputs: bool = False, **_: Any) -> Any:
        next_labels = inputs["labels"][:, 1:]
        positions = (next_labels != IGNORED).any(dim=0).nonzero().flatten()
        output = model(inputs["input_ids"], inputs["attention_mask"], logits_to_keep=positions, use_cache=False)
        targets = next_labels[:, positions].flatten()
        losses = torch.nn.functional.cross_entropy(output.logits.flatten(0, 1).float(), targets, reduction="none")
        weights = []
        for token_id, token_loss in zip(targets.tolist(), losses.tolist(), strict=True):
            token = self._tokens.get(token_id)
            if token:
                self._losses[token].append(token_loss)
                weights.append(RELEVANCE_WEIGHT if token in form.RELEVANCE_TOKENS else 1)
            else:
                weights.append(WORD_WEIGHT)
        loss = (losses * losses.new_tensor(weights)).sum() / len(next_labels)
        return (loss, output) if return_outputs else loss

    def log(self, logs: dict[str, float], *arguments: Any) -> None:
        for name, tokens in GROUPS.items():
            losses = []
            for token in tokens:
                losses += self._losses[token]
            if losses:
                logs[name] = fmean(losses)
        self._losses = {token: [] for token in form.TOKENS}
        super().log(logs, *arguments)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path, nargs="+", help="reflection-train.jsonl")
    parser.add_argument("--out", type=Path, required=True, help="for the model and its checkpoints")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M", help="a hub name or a folder")
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--rate", type=float, default=1e-3, help="the learning rate; try 2e-4 for a 7B model")
    parser.add_argument("--rank", type=int, default=16, help="of LoRA's matrices")
    parser.add_argument("--batch", type=int, default=1, help="rows at once on a device; 1 needs no padding")
    parser.add_argument("--accumulate", type=int, default=4, help="batches to a step")
    parser.add_argument("--most-tokens", type=int, default=1024, help="longer rows are left out")
    parser.add_argument("--most-rows", type=int, help="to train on only the first")
    parser.add_argument("--resume", action="store_true", help="from the last checkpoint")
    return parser.parse_args()


def main() -> None:
    given, started = parse_arguments(), time.monotonic()
    has_gpu = torch.cuda.is_available()
    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(given.model)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    tokenizer.padding_side = "right"
    model = AutoModelForCausalLM.from_pretrained(given.model, dtype=torch.bfloat16 if has_gpu else torch.float32)
    token_ids = add_tokens(model, tokenizer)
    examples = encoded(easy_first(read_rows(given.rows)), tokenizer, given.most_tokens)[: given.most_rows]
    print(f"{len(examples)} rows, {sum(len(each['labels']) for each in examples)} tokens", flush=True)

    adapted = get_peft_model(model, adapters(model.config.num_hidden_layers, given.rank))
    head_rows = HeadRows(model.get_output_embeddings(), token_ids)
    trainer = ReflectionTrainer(
        token_ids,
        model=adapted,
        train_dataset=examples,
        data_collator=DataCollatorForSeq2Seq(tokenizer, label_pad_token_id=IGNORED),
        args=TrainingArguments(
            output_dir=str(given.out / "checkpoints"),
            num_train_epochs=given.epochs,
            learning_rate=given.rate,
            warmup_steps=10,
            train_sampling_strategy="sequential",  # a question's relevant and irrelevant rows teach most side by side
            per_device_train_batch_size=given.batch,
            gradient_accumulation_steps=given.accumulate,
            use_cpu=not has_gpu,
            bf16=has_gpu,
            dataloader_pin_memory=has_gpu,
            ddp_find_unused_parameters=False,
            logging_steps=10,
            save_steps=50,
            save_total_limit=2,
            disable_tqdm=True,
            report_to="none",
        ),
    )
    trainer.train(resume_from_checkpoint=given.resume)
    if trainer.is_world_process_zero():
        head_rows.merge()
        adapted.merge_and_unload().save_pretrained(given.out)
        tokenizer.save_pretrained(given.out)
        print(f"{(time.monotonic() - started) / 60:.1f} minutes, {time.process_time() / 60:.1f} of CPU time")


if __name__ == "__main__":
    main()
