"""Configs of tiny models, each spelled the way that its family's published ones are.

That includes what they leave out, so that a loader's defaults are tested too.
"""

from typing import Any

Config = dict[str, Any]

SHAPE: Config = {
    "vocab_size": 67,
    "hidden_size": 40,
    "intermediate_size": 72,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
    "bos_token_id": 1,
    "eos_token_id": 2,
}

LLAMA3_ROPE: Config = {
    "rope_theta": 500000.0,
    "rope_scaling": {
        "rope_type": "llama3",
        "factor": 32.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 128,
    },
}

GEMMA4_ROPE: Config = {
    "rope_parameters": {
        "full_attention": {"rope_type": "proportional", "partial_rotary_factor": 0.25, "rope_theta": 1e6},
        "sliding_attention": {"rope_type": "default", "rope_theta": 1e4},
    }
}

GEMMA4: Config = {
    **SHAPE,
    **GEMMA4_ROPE,
    "head_dim": 16,
    "global_head_dim": 32,
    "sliding_window": 9,
    "final_logit_softcapping": 3.0,
    "tie_word_embeddings": True,
}

VISION: Config = {
    "hidden_size": 8,
    "intermediate_size": 8,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 8,
    "patch_size": 4,
}

GRANITE: Config = {
    "attention_multiplier": 0.2,
    "embedding_multiplier": 12.0,
    "logits_scaling": 0.6,
    "residual_multiplier": 0.22,
    "attention_bias": False,
    "mlp_bias": False,
    "rope_theta": 1.5e6,
    "rope_scaling": None,
    "rms_norm_eps": 1e-6,
    "tie_word_embeddings": True,
}

SMOLLM3: Config = {
    "model_type": "smollm3",
    "num_hidden_layers": 4,
    "no_rope_layer_interval": 4,
    "no_rope_layers": [1, 0, 1, 1],
    "pad_token_id": 0,
    "rope_theta": 5e6,
    "rope_scaling": None,
    "sliding_window": None,
    "use_sliding_window": False,
    "tie_word_embeddings": True,
}

QWEN3_MOE: Config = {
    "model_type": "qwen3_moe",
    "num_experts": 6,
    "num_experts_per_tok": 2,
    "decoder_sparse_step": 1,
    "rope_theta": 1e6,
    "tie_word_embeddings": False,
}

GEMMA4_MOE: Config = {
    "model_type": "gemma4_text",
    "layer_types": ["sliding_attention", "full_attention"],
    "hidden_size_per_layer_input": 0,
    "num_kv_shared_layers": 0,
    "use_double_wide_mlp": False,
    "enable_moe_block": True,
    "num_experts": 4,
    "top_k_experts": 2,
}

QWEN35: Config = {
    "model_type": "qwen3_5_text",
    "attention_bias": False,
    "attn_output_gate": True,
    "full_attention_interval": 3,
    "head_dim": 16,
    "num_hidden_layers": 3,
    "layer_types": ["linear_attention", "linear_attention", "full_attention"],
    "linear_conv_kernel_dim": 4,
    "linear_key_head_dim": 12,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "linear_value_head_dim": 8,
    "mamba_ssm_dtype": "float32",
    "max_position_embeddings": 1024,
    "mlp_only_layers": [],
    "mtp_num_hidden_layers": 1,
    "rms_norm_eps": 1e-6,
    "rope_parameters": {
        "mrope_interleaved": True,
        "mrope_section": [1, 1, 0],
        "partial_rotary_factor": 0.25,
        "rope_theta": 1e4,
        "rope_type": "default",
    },
}

QWEN35_MOE: Config = {
    **QWEN35,
    "model_type": "qwen3_5_moe_text",
    "moe_intermediate_size": 32,
    "num_experts": 4,
    "num_experts_per_tok": 2,
    "shared_expert_intermediate_size": 64,
}

GPT_OSS: Config = {
    "model_type": "gpt_oss",
    "attention_bias": True,
    "head_dim": 16,
    "layer_types": ["sliding_attention", "full_attention"],
    "num_experts_per_tok": 2,
    "num_local_experts": 4,
    "rms_norm_eps": 1e-5,
    "rope_scaling": {
        "beta_fast": 32.0,
        "beta_slow": 1.0,
        "factor": 4.0,
        "original_max_position_embeddings": 64,
        "rope_type": "yarn",
        "truncate": False,
    },
    "rope_theta": 150000,
    "sliding_window": 9,
    "swiglu_limit": 7.0,
    "tie_word_embeddings": False,
}

# The published checkpoints' word on their quantization.
OPENAI_MXFP4: Config = {
    "modules_to_not_convert": [
        "model.layers.*.self_attn",
        "model.layers.*.mlp.router",
        "model.embed_tokens",
        "lm_head",
    ],
    "quant_method": "mxfp4",
}


def qwen35(text: Config, tied: bool) -> Config:
    """Every published size has a vision model beside its text model."""
    model_type = text["model_type"].removesuffix("_text")
    vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 2, "num_position_embeddings": 4}
    return {
        "model_type": model_type,
        "tie_word_embeddings": tied,
        "text_config": {**text, "tie_word_embeddings": tied},
        "vision_config": {**vision, "model_type": model_type, "out_hidden_size": text["hidden_size"], "patch_size": 2},
    }


def lfm2(width: int) -> Config:
    return {
        "model_type": "lfm2",
        "block_auto_adjust_ff_dim": True,
        "block_dim": width,
        "block_ff_dim": 80,
        "block_ffn_dim_multiplier": 1.0,
        "block_multiple_of": 32,
        "conv_L_cache": 3,
        "conv_bias": False,
        "hidden_size": width,
        "max_position_embeddings": 1024,
        "norm_eps": 1e-5,
        "num_hidden_layers": 3,
        "pad_token_id": 0,
        "rope_theta": 1e6,
    }


def phi3(pairs: int) -> Config:
    """As Phi-4-mini. The prompt is past the original context, so transformers takes the long factors."""
    return {
        "model_type": "phi3",
        "pad_token_id": 0,
        "partial_rotary_factor": 0.75,
        "original_max_position_embeddings": 64,
        "rope_scaling": {
            "type": "longrope",
            "short_factor": [1.0] * pairs,
            "long_factor": [1 + pair / 2 for pair in range(pairs)],
        },
        "rope_theta": 1e4,
        "rms_norm_eps": 1e-5,
        "sliding_window": 262144,
        "tie_word_embeddings": True,
    }


# By name: the config, and the type that the weights are stored in.
TINY: dict[str, tuple[Config, str]] = {
    "llama": (
        {**SHAPE, **LLAMA3_ROPE, "model_type": "llama", "head_dim": 16, "rms_norm_eps": 1e-5},
        "bfloat16",
    ),
    "qwen2": (
        {
            **SHAPE,
            "model_type": "qwen2",
            "rope_theta": 1e6,
            "sliding_window": 4,
            "use_sliding_window": False,
            "max_window_layers": 1,
            "tie_word_embeddings": True,
        },
        "float16",
    ),
    "qwen3": (
        {
            **SHAPE,
            "model_type": "qwen3",
            "head_dim": 24,
            "rope_theta": 1e4,
            "rope_scaling": {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 64},
            "sliding_window": None,
            "tie_word_embeddings": True,
        },
        "float32",
    ),
    "mistral": ({**SHAPE, "model_type": "mistral", "sliding_window": 9}, "bfloat16"),
    "ministral3-multimodal": (
        {
            "model_type": "mistral3",
            "text_config": {
                **SHAPE,
                "model_type": "ministral3",
                "head_dim": 16,
                "sliding_window": None,
                "tie_word_embeddings": True,
                "rms_norm_eps": 1e-5,
                "rope_parameters": {
                    "rope_type": "yarn",
                    "rope_theta": 1e6,
                    "factor": 2.0,
                    "mscale": 1.0,
                    "mscale_all_dim": 1.0,
                    "llama_4_scaling_beta": 0.1,
                    "original_max_position_embeddings": 128,
                },
            },
            "vision_config": {**VISION, "model_type": "pixtral", "head_dim": 4},
        },
        "bfloat16",
    ),
    "gemma3": (
        {
            **SHAPE,
            "model_type": "gemma3_text",
            "num_hidden_layers": 3,
            "num_key_value_heads": 1,
            "head_dim": 16,
            "query_pre_attn_scalar": 12,
            "rope_local_base_freq": 1000,
            "rope_scaling": None,
            "sliding_window": 9,
            "sliding_window_pattern": 2,
        },
        "bfloat16",
    ),
    "gemma3-multimodal": (
        {
            "model_type": "gemma3",
            "mm_tokens_per_image": 4,
            "text_config": {
                "model_type": "gemma3_text",
                "vocab_size": 67,
                "hidden_size": 24,
                "intermediate_size": 40,
                "num_hidden_layers": 7,
                "head_dim": 8,
                "rope_scaling": {"factor": 8.0, "rope_type": "linear"},
                "sliding_window": 9,
            },
            "vision_config": {**VISION, "model_type": "siglip_vision_model", "vision_use_head": False},
        },
        "bfloat16",
    ),
    # As the E2B and E4B sizes: embeddings for each layer, and shared caches.
    "gemma4-small": (
        {
            **GEMMA4,
            "model_type": "gemma4_text",
            "num_hidden_layers": 5,
            "intermediate_size": 40,
            "layer_types": [f"{kind}_attention" for kind in ("sliding", "full", "sliding", "sliding", "full")],
            "hidden_size_per_layer_input": 12,
            "vocab_size_per_layer_input": 67,
            "num_kv_shared_layers": 2,
            "use_double_wide_mlp": True,
        },
        "bfloat16",
    ),
    # As the 12B size: full layers whose values are their keys.
    "gemma4-multimodal": (
        {
            "model_type": "gemma4_unified",
            "text_config": {
                **GEMMA4,
                "model_type": "gemma4_unified_text",
                "num_hidden_layers": 3,
                "layer_types": ["sliding_attention", "sliding_attention", "full_attention"],
                "attention_k_eq_v": True,
                "num_global_key_value_heads": 1,
                "hidden_size_per_layer_input": 0,
                "num_kv_shared_layers": 0,
                "use_bidirectional_attention": "vision",
            },
            "vision_config": {
                "patch_size": 2,
                "pooling_kernel_size": 1,
                "mm_embed_dim": 8,
                "mm_posemb_size": 4,
                "output_proj_dims": 8,
            },
        },
        "bfloat16",
    ),
    "gemma4-moe": ({**GEMMA4, **GEMMA4_MOE, "moe_intermediate_size": 24}, "bfloat16"),
    "smollm3": ({**SHAPE, **SMOLLM3}, "bfloat16"),
    "granite": ({**SHAPE, **GRANITE, "model_type": "granite"}, "bfloat16"),
    "granitemoe": (
        {
            **SHAPE,
            **GRANITE,
            "model_type": "granitemoe",
            "intermediate_size": 24,
            "num_local_experts": 6,
            "num_experts_per_tok": 3,
        },
        "bfloat16",
    ),
    "phi3": ({**SHAPE, **phi3(pairs=6), "hidden_size": 64}, "bfloat16"),
    "qwen3-moe": (
        {**SHAPE, **QWEN3_MOE, "head_dim": 16, "moe_intermediate_size": 24, "mlp_only_layers": [0]},
        "bfloat16",
    ),
    "qwen35": (qwen35({**SHAPE, **QWEN35}, tied=True), "bfloat16"),
    "qwen35-moe": (qwen35({**SHAPE, **QWEN35_MOE}, tied=False), "bfloat16"),
    # A low limit, so that random activations reach it.
    "gpt-oss": ({**SHAPE, **GPT_OSS, "intermediate_size": 24, "swiglu_limit": 1.0}, "bfloat16"),
    "gpt-oss-blocks": (
        {**SHAPE, **GPT_OSS, "hidden_size": 64, "intermediate_size": 32, "quantization_config": OPENAI_MXFP4},
        "bfloat16",
    ),
    "lfm2": ({**SHAPE, **lfm2(40), "full_attn_idxs": [1], "conv_bias": True}, "bfloat16"),
}

WIDE: Config = {**SHAPE, "hidden_size": 128, "intermediate_size": 128, "head_dim": 32, "rms_norm_eps": 1e-6}
NARROW: Config = {**WIDE, "hidden_size": 64, "intermediate_size": 64, "head_dim": 16}

# By name: the config, the type, and the bits and group size for mlx-lm to quantize to.
# A name that ends in "mxfp4" is quantized so, and any other in the affine mode.
QUANTIZED: dict[str, tuple[Config, str, int, int]] = {
    "llama-4bit": (
        {**WIDE, **LLAMA3_ROPE, "model_type": "llama", "tie_word_embeddings": True},
        "float16",
        4,
        64,
    ),
    "qwen3-8bit": (
        {**WIDE, "model_type": "qwen3", "num_hidden_layers": 1, "rope_theta": 1e6, "tie_word_embeddings": False},
        "bfloat16",
        8,
        32,
    ),
    "gemma4-mixed": (
        {
            "model_type": "gemma4_unified",
            "vocab_size": 67,
            "text_config": {
                **TINY["gemma4-multimodal"][0]["text_config"],
                **WIDE,
                "global_head_dim": 64,
                "use_double_wide_mlp": False,
                "layer_types": ["sliding_attention", "full_attention"],
            },
            "vision_config": TINY["gemma4-multimodal"][0]["vision_config"],
        },
        "bfloat16",
        4,
        128,
    ),
    "gemma4-moe-4bit": ({**GEMMA4, **GEMMA4_MOE, **NARROW, "moe_intermediate_size": 32}, "bfloat16", 4, 32),
    "smollm3-4bit": ({**NARROW, **SMOLLM3}, "bfloat16", 4, 64),
    "granite-8bit": ({**NARROW, **GRANITE, "model_type": "granite"}, "bfloat16", 8, 64),
    "granitemoe-4bit": (
        {**NARROW, **GRANITE, "model_type": "granitemoe", "num_local_experts": 4, "num_experts_per_tok": 2},
        "bfloat16",
        4,
        64,
    ),
    "phi3-4bit": ({**NARROW, **phi3(pairs=6)}, "bfloat16", 4, 64),
    "qwen3-moe-8bit": (
        {**NARROW, **QWEN3_MOE, "moe_intermediate_size": 32, "mlp_only_layers": [], "norm_topk_prob": True},
        "bfloat16",
        8,
        32,
    ),
    "qwen35-4bit": (qwen35({**NARROW, **QWEN35}, tied=False), "bfloat16", 4, 32),
    "qwen35-moe-8bit": (qwen35({**NARROW, **QWEN35_MOE}, tied=False), "bfloat16", 8, 32),
    # mlx-lm always truncates YaRN's range, whatever the config says.
    "gpt-oss-mxfp4": (
        {
            **NARROW,
            **GPT_OSS,
            "rope_scaling": {**GPT_OSS["rope_scaling"], "truncate": True},
            "quantization_config": OPENAI_MXFP4,
        },
        "bfloat16",
        4,
        32,
    ),
    "lfm2-4bit": (
        {**NARROW, **lfm2(64), "layer_types": ["conv", "full_attention", "conv"], "tie_embedding": True},
        "bfloat16",
        4,
        64,
    ),
}

# What a "mixed" checkpoint does to single layers instead, by the end of their path.
OVERRIDES: dict[str, bool | dict[str, int]] = {
    "embed_tokens": {"bits": 6, "group_size": 32},
    "0.mlp.down_proj": {"bits": 8, "group_size": 64},
    "0.mlp.up_proj": {"bits": 3, "group_size": 64},
    "1.mlp.up_proj": {"bits": 5, "group_size": 32},
    "1.mlp.gate_proj": {"bits": 2, "group_size": 32},
    "0.self_attn.k_proj": False,
}
