package dev.formwork.tensor.mlx;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.Locale;

/**
 * Every function of mlx-c that is bound, with its C signature. Few are, since each one
 * can drift between releases and has to be checked by the {@link SelfTest}.
 * <p>
 * A signature is the result and then the parameters. Handles and optionals are structs of
 * eight bytes with an integer member. The calling conventions of x86-64 and of Arm,
 * Apple's included, pass and return those exactly as they do a 64-bit integer.
 */
enum MlxFunction {

	SET_ERROR_HANDLER("void pointer pointer pointer"),

	DEVICE_COUNT("status pointer int"),

	DEVICE_NEW_TYPE("handle int int"),

	DEVICE_FREE("status handle"),

	DEVICE_INFO_GET("status pointer handle"),

	DEVICE_INFO_GET_SIZE("status pointer handle pointer"),

	DEVICE_INFO_FREE("status handle"),

	DEFAULT_CPU_STREAM_NEW("handle"),

	DEFAULT_GPU_STREAM_NEW("handle"),

	STREAM_FREE("status handle"),

	SYNCHRONIZE("status handle"),

	GET_ACTIVE_MEMORY("status pointer"),

	GET_PEAK_MEMORY("status pointer"),

	GET_CACHE_MEMORY("status pointer"),

	GET_MEMORY_LIMIT("status pointer"),

	SET_CACHE_LIMIT("status pointer size"),

	SET_WIRED_LIMIT("status pointer size"),

	CLEAR_CACHE("status"),

	ARRAY_SET_DATA("status pointer pointer pointer int int"),

	ARRAY_DATA_FLOAT32("pointer handle"),

	ARRAY_FREE("status handle"),

	VECTOR_ARRAY_NEW_DATA("handle pointer size"),

	VECTOR_ARRAY_FREE("status handle"),

	EVAL("status handle"),

	ASYNC_EVAL("status handle"),

	ZEROS("status pointer pointer size int handle"),

	ASTYPE("status pointer handle int handle"),

	CONTIGUOUS("status pointer handle bool handle"),

	RESHAPE("status pointer handle pointer size handle"),

	TRANSPOSE_AXES("status pointer handle pointer size handle"),

	SLICE("status pointer handle pointer size pointer size pointer size handle"),

	SLICE_UPDATE("status pointer handle handle pointer size pointer size pointer size handle"),

	SCATTER("status pointer handle handle handle pointer size handle"),

	CONCATENATE_AXIS("status pointer handle int handle"),

	TAKE_AXIS("status pointer handle handle int handle"),

	TAKE_ALONG_AXIS("status pointer handle handle int handle"),

	ARGSORT_AXIS("status pointer handle int handle"),

	SOFTMAX_AXIS("status pointer handle int bool handle"),

	ADD("status pointer handle handle handle"),

	SUBTRACT("status pointer handle handle handle"),

	MULTIPLY("status pointer handle handle handle"),

	SIGMOID("status pointer handle handle"),

	EXP("status pointer handle handle"),

	LOGADDEXP("status pointer handle handle handle"),

	CLIP("status pointer handle handle handle handle"),

	CONV1D("status pointer handle handle int int int int handle"),

	MATMUL("status pointer handle handle handle"),

	QUANTIZED_MATMUL("status pointer handle handle handle handle bool optional optional pointer handle"),

	GATHER_MM("status pointer handle handle handle handle bool handle"),

	/** What follows the mode differs between releases; see {@link GatherShape}. */
	GATHER_QMM(
			"status pointer handle handle handle handle handle handle bool optional optional pointer size size size"),

	DEQUANTIZE("status pointer handle handle handle optional optional pointer handle optional handle"),

	FAST_RMS_NORM("status pointer handle handle float handle"),

	FAST_ROPE_DYNAMIC("status pointer handle int bool optional float handle handle handle"),

	/** What follows the scale differs between releases; see {@link AttentionShape}. */
	FAST_SCALED_DOT_PRODUCT_ATTENTION("status pointer handle handle handle float size size size size size size");

	private final String signature;

	MlxFunction(String signature) {
		this.signature = signature;
	}

	String symbol() {
		return "mlx_" + name().toLowerCase(Locale.ROOT);
	}

	boolean returnsStatus() {
		return this.signature.startsWith("status");
	}

	FunctionDescriptor descriptor() {
		String[] types = this.signature.split(" ", -1);
		MemoryLayout[] parameters = new MemoryLayout[types.length - 1];
		for (int i = 0; i < parameters.length; i++) {
			parameters[i] = layout(types[i + 1]);
		}
		return types[0].equals("void") ? FunctionDescriptor.ofVoid(parameters)
				: FunctionDescriptor.of(layout(types[0]), parameters);
	}

	private static MemoryLayout layout(String type) {
		return switch (type) {
			case "handle", "optional", "size" -> ValueLayout.JAVA_LONG;
			case "status", "int" -> ValueLayout.JAVA_INT;
			case "pointer" -> ValueLayout.ADDRESS;
			case "float" -> ValueLayout.JAVA_FLOAT;
			case "bool" -> ValueLayout.JAVA_BOOLEAN;
			default -> throw new IllegalArgumentException(type);
		};
	}

}
