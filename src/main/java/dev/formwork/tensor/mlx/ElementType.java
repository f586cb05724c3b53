package dev.formwork.tensor.mlx;

import dev.formwork.tensor.FloatType;

/** The members of {@code mlx_dtype} that are used. */
enum ElementType {

	BOOL(0, 1), UINT8(1, 1), UINT32(3, 4), INT32(7, 4), FLOAT16(9, 2), FLOAT32(10, 4), BFLOAT16(12, 2);

	final int code;

	final int bytes;

	ElementType(int code, int bytes) {
		this.code = code;
		this.bytes = bytes;
	}

	static ElementType of(FloatType type) {
		return switch (type) {
			case BF16 -> BFLOAT16;
			case F16 -> FLOAT16;
			case F32 -> FLOAT32;
		};
	}

}
