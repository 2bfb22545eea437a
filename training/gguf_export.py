"""Write a model as a GGUF file, for llama.cpp.

python -m training.gguf_export FOLDER OUT.gguf

It knows models built like SmolLM2. For any other, llama.cpp's own convert_hf_to_gguf.py takes the same folder.
"""

import argparse
import json
from pathlib import Path

import gguf
import numpy as np
from transformers import AutoModelForCausalLM, AutoTokenizer, PretrainedConfig, PreTrainedTokenizerBase

_EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0
_SMOLLM_WORDS = 49152  # the size of its vocabulary, before any token is added


def describe_network(writer: gguf.GGUFWriter, config: PretrainedConfig) -> None:
    writer.add_vocab_size(config.vocab_size)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(config.head_dim)
    writer.add_rope_freq_base(float(config.rope_parameters["rope_theta"]))


def describe_tokenizer(writer: gguf.GGUFWriter, tokenizer: PreTrainedTokenizerBase) -> None:
    """A user-defined token is matched whole in a prompt, as a control token is, but it is shown in a reply."""
    kinds = [gguf.TokenType.NORMAL] * len(tokenizer)
    for number, token in tokenizer.added_tokens_decoder.items():
        kinds[number] = gguf.TokenType.CONTROL if token.special else gguf.TokenType.USER_DEFINED
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(len(tokenizer))))
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_bos_token_id(tokenizer.bos_token_id)
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)


def with_rotary_pairs(weights: np.ndarray, head_size: int) -> np.ndarray:
    """transformers turns a head's row i with row i + half; llama.cpp turns neighbours. So 0 1 2 3 becomes 0 2 1 3."""
    order_in_a_head = np.arange(head_size).reshape(2, -1).T.flatten()
    by_head = weights.reshape(-1, head_size, weights.shape[1])
    return by_head[:, order_in_a_head].reshape(weights.shape)


def export(source: str, out: Path) -> None:
    model, tokenizer = AutoModelForCausalLM.from_pretrained(source), AutoTokenizer.from_pretrained(source)
    if model.config.model_type != "llama" or tokenizer.vocab_size != _SMOLLM_WORDS:
        raise SystemExit(f"{source} is not built like SmolLM2; convert it with llama.cpp's convert_hf_to_gguf.py.")
    writer = gguf.GGUFWriter(out, "llama")
    describe_network(writer, model.config)
    describe_tokenizer(writer, tokenizer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weights, gguf_name = parameter.detach().float().numpy(), names.get_name(name, try_suffixes=[".weight"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = with_rotary_pairs(weights, model.config.head_dim)
        if weights.ndim == 1:
            writer.add_tensor(gguf_name, weights)
        else:
            writer.add_tensor(gguf_name, gguf.quantize(weights, _EIGHT_BITS), raw_dtype=_EIGHT_BITS)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", help="a folder, or a hub name")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    export(given.source, given.out)
