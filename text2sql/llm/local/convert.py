"""Turns a SmolLM2 or SmolLM3 checkpoint into a quantized GGUF file, without PyTorch."""

import ctypes
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from text2sql.errors import ModelError

# config.json's model_type -> llama.cpp's architecture and pre-tokenizer
FAMILIES = {"smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe"), "llama": (gguf.MODEL_ARCH.LLAMA, "smollm")}

Tensor = NDArray[Any]


def write_gguf(checkpoint: Path, target: Path, name: str) -> None:
    """Copies the weights as they are, in bfloat16."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    arch, pre_tokenizer = FAMILIES[config["model_type"]]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[arch])
    writer.add_name(name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_BF16)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads["q_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    _add_tokenizer(writer, checkpoint, pre_tokenizer)

    names = gguf.get_tensor_name_map(arch, config["num_hidden_layers"])
    for tensor, bits in _map_tensors(checkpoint).items():
        gguf_name = names.get_name(tensor, try_suffixes=(".weight",))
        if bits.ndim == 1:
            writer.add_tensor(gguf_name, (bits.astype(np.uint32) << 16).view(np.float32))
            continue
        if (part := tensor.split(".")[-2]) in heads:
            bits = _interleave_rope(bits, heads[part])
        writer.add_tensor(gguf_name, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantize(source: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    """Writes `source` again as Q4_K_M. `progress` gets the tensors done and their number."""
    import llama_cpp

    from text2sql.llm.local.log import listening

    def count(line: str) -> None:
        done, slash, total = line.partition("]")[0].strip("[ ").partition("/")
        if slash and done.strip().isdigit() and total.strip().isdigit():
            progress(int(done), int(total))

    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M
    with listening(count) as errors:
        failed = llama_cpp.llama_model_quantize(os.fsencode(source), os.fsencode(target), ctypes.byref(params))
    if failed:
        raise ModelError(f"llama.cpp could not quantize the model: {' '.join(errors)}")


def _map_tensors(checkpoint: Path) -> dict[str, Tensor]:
    """Each tensor's raw 16 bits, mapped from disk. NumPy has no bfloat16, so safetensors cannot load them."""
    tensors = {}
    for path in sorted(checkpoint.glob("*.safetensors")):
        raw = np.memmap(path, mode="r")
        start = 8 + int(raw[:8].view("<u8")[0])
        header = json.loads(bytes(raw[8:start]))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] != "BF16":
                raise ModelError(f"Cannot convert {name}: expected BF16 weights, found {entry['dtype']}.")
            low, high = entry["data_offsets"]
            tensors[name] = np.asarray(raw[start + low : start + high]).view("<u2").reshape(entry["shape"])
    return tensors


def _interleave_rope(weights: Tensor, heads: int) -> Tensor:
    """The hub keeps each head's rotary halves apart; llama.cpp wants them in pairs."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)


def _add_tokenizer(writer: Any, checkpoint: Path, pre_tokenizer: str) -> None:
    spec = json.loads((checkpoint / "tokenizer.json").read_bytes())
    tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in spec["model"]["vocab"].items()}
    for added in spec["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    ordered = [tokens[index] for index in range(len(tokens))]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list([text for text, _ in ordered])
    writer.add_token_types([kind for _, kind in ordered])
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)
    writer.add_add_bos_token(False)
