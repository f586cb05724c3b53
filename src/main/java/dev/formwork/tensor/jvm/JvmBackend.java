package dev.formwork.tensor.jvm;

import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import com.sun.management.OperatingSystemMXBean;
import dev.formwork.support.Internal;
import dev.formwork.tensor.Backend;
import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.Weights;

/** The backend that needs nothing but the JVM. */
public final class JvmBackend implements Backend {

	private static final System.Logger LOG = System.getLogger(JvmBackend.class.getName());

	private final NativeMemory memory = new NativeMemory();

	private final FloatPool pool = new FloatPool();

	/** The kernels that the matrices use, and that warming up compiles. */
	private final Set<Encoding> floatEncodings = new HashSet<>();

	private final Set<Encoding> integerEncodings = new HashSet<>();

	private final boolean integerProducts;

	private final Workers workers;

	private final MatrixProduct product;

	private final Attention[] attentionByWorker;

	private final JvmRecurrence recurrence;

	private JvmBackend(int threads, boolean integerProducts) {
		this.integerProducts = integerProducts;
		this.workers = new Workers(threads);
		this.product = new MatrixProduct(this.workers);
		this.attentionByWorker = Stream.generate(Attention::new).limit(threads).toArray(Attention[]::new);
		this.recurrence = new JvmRecurrence(this.memory, this.workers);
	}

	/** Opens a backend that uses every core. */
	public static JvmBackend open() {
		return open(Runtime.getRuntime().availableProcessors());
	}

	/**
	 * Opens a backend that uses some of the cores.
	 * @param threads how many compute, the calling thread included
	 */
	public static JvmBackend open(int threads) {
		return open(threads, false);
	}

	/**
	 * Opens a backend that may trade a little precision for speed.
	 * @param integerProducts whether the inputs of affine matrices of up to 6 bits are
	 * rounded to integers
	 */
	@Internal
	public static JvmBackend open(int threads, boolean integerProducts) {
		if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
			throw new IllegalStateException(
					"The JVM backend needs the Vector API: start Java with --add-modules=jdk.incubator.vector");
		}
		return new JvmBackend(threads, integerProducts);
	}

	@Override
	public String name() {
		return "jvm";
	}

	/** The machine's or the container's memory, less the heap and the other models. */
	@Override
	public long memoryLimit() {
		return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
				- Runtime.getRuntime().totalMemory() - this.memory.bytesOfOthers();
	}

	@Override
	public long bytesInUse() {
		return this.memory.bytesInUse();
	}

	@Override
	public Tensor constant(float[] values) {
		return new JvmTensor(Arrays.copyOf(values, Simd.padded(values.length)), 1, values.length);
	}

	@Override
	public Matrix matrix(Weights weights) {
		PanelMatrix matrix = new PanelMatrix(weights, this.integerProducts, this.memory, this.workers);
		((matrix.integerKernels() != null) ? this.integerEncodings : this.floatEncodings).add(matrix.encoding());
		return matrix;
	}

	@Internal
	@Override
	public ExpertMatrices experts(List<Weights> weights) {
		return new PanelExperts(weights.stream().map((one) -> (PanelMatrix) matrix(one)).toList());
	}

	@Override
	public KvCache newCache(int heads, int headSize) {
		return new PagedCache(this.memory, heads, headSize);
	}

	@Override
	public long cacheBytes(int heads, int headSize, int tokens) {
		return PagedCache.bytes(heads, headSize, tokens);
	}

	@Override
	public Scope openScope() {
		this.memory.requireOpen();
		return new JvmScope(this.workers, this.pool, this.product, this.attentionByWorker, this.recurrence);
	}

	@Override
	public void warmUp() {
		if (JitWarmUp.run(this, this.floatEncodings, this.integerEncodings)) {
			LOG.log(Level.INFO, "The JVM backend runs on {0} threads with {1}-bit vectors", this.workers.threads(),
					Simd.FLOATS.vectorBitSize());
		}
		else {
			LOG.log(Level.WARNING, "The vector kernels are not compiled yet. If generation stays slow, the optimising"
					+ " compiler is off (-XX:TieredStopAtLevel) or the processor lacks fused multiply-add");
		}
	}

	@Override
	public void close() {
		this.workers.close();
		this.memory.close();
	}

}
