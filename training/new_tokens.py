"""Add the reflection tokens to a model, and train the rows of its head that write them."""

from typing import Any

import torch
from transformers import AddedToken, PreTrainedModel, PreTrainedTokenizerBase

from selfrag.models.reflection import form

# The model reads a new token as the mean of these words' embeddings. Any other is read as its own spelling.
READ_AS = {
    form.RETRIEVAL: " Context",
    form.OPENING: ":\n",
    form.CLOSING: "\nAnswer",
    form.RELEVANT: " Quote:\n",
    form.IRRELEVANT: " None",
    form.CONTINUE: "\n",
    form.NO_RETRIEVAL: " Reply:\n",
}
# At first it is as likely to write any of them as these words, so that chance favours no verdict over its rival.
WRITTEN_AS = "\n Answer:"


def add_tokens(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> list[int]:
    """The ids of the reflection tokens. They are not marked as special, so no server hides them."""
    known = tokenizer.get_vocab()
    new_tokens = [token for token in form.TOKENS if token not in known]
    meanings = {token: tokenizer.encode(READ_AS.get(token, token), add_special_tokens=False) for token in new_tokens}
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in new_tokens])
    if len(tokenizer) > model.config.vocab_size:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)

    embeddings, head = model.get_input_embeddings(), model.get_output_embeddings()
    head.weight = torch.nn.Parameter(head.weight.detach().clone())  # a small model has one table for both
    model.config.tie_word_embeddings = False
    first_row = head.weight.data[tokenizer.encode(WRITTEN_AS, add_special_tokens=False)].mean(dim=0)
    for token, word_ids in meanings.items():
        token_id = tokenizer.convert_tokens_to_ids(token)
        embeddings.weight.data[token_id] = embeddings.weight.data[word_ids].mean(dim=0)
        head.weight.data[token_id] = first_row
    return tokenizer.convert_tokens_to_ids(list(form.TOKENS))


class HeadRows:
    """A trained change to a few rows of the head, which is added to their tokens' logits.

    PEFT's `trainable_token_indices` copies the whole table in each pass, which is slow on a CPU.
    """

    def __init__(self, head: torch.nn.Linear, token_ids: list[int]) -> None:
        self._head, self._ids = head, torch.tensor(token_ids)
        # PEFT puts a parameter into its checkpoints if "lora_" is in its name.
        head.lora_rows = torch.nn.Parameter(torch.zeros(len(token_ids), head.in_features))
        self._hook = head.register_forward_hook(self._change_logits)

    def _change_logits(self, head: Any, inputs: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        changes = inputs[0].float() @ head.lora_rows.T
        return logits.index_add(-1, self._ids.to(logits.device), changes.to(logits.dtype))

    def merge(self) -> None:
        """Put the change into the head itself, which leaves a plain model."""
        self._hook.remove()
        self._head.weight.data[self._ids] += self._head.lora_rows.data.to(self._head.weight.dtype)
        del self._head.lora_rows
