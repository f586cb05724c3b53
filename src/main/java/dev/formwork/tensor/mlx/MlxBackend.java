package dev.formwork.tensor.mlx;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

import dev.formwork.tensor.Backend;
import dev.formwork.tensor.ExpertMatrices;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Tensor;
import dev.formwork.tensor.Weights;
import org.jspecify.annotations.Nullable;

/**
 * One model's weights and caches in MLX. Since MLX 0.31.2 a stream works only on the
 * thread that made it, so each backend makes its own and refuses other threads.
 */
final class MlxBackend implements Backend {

	private final MlxDevice device;

	private final ElementType type;

	private final Thread thread = Thread.currentThread();

	private final long stream;

	/** Owns nothing: every other graph of this backend is its sibling. */
	private final Graph root;

	private final List<MlxArray> permanent = new ArrayList<>();

	private final MlxConstants constants;

	private final Set<MlxCache> caches = new HashSet<>();

	private final Set<MlxArray> states = new HashSet<>();

	private @Nullable MlxScope scope;

	private boolean closed;

	MlxBackend(MlxDevice device, Signatures signatures, ElementType type) {
		this.device = device;
		this.type = type;
		this.stream = device.openStream();
		this.root = new Graph(device.library(), this.stream, signatures);
		this.constants = new MlxConstants(this::permanentArray, type);
	}

	@Override
	public String name() {
		return "mlx";
	}

	@Override
	public long memoryLimit() {
		return this.device.memoryLimit();
	}

	@Override
	public boolean prefersLongPasses() {
		return this.device.isGpu();
	}

	@Override
	public Tensor constant(float[] values) {
		return new MlxTensor(permanentArray((graph) -> graph.cast(graph.floats(values, 1, values.length), this.type)),
				1, values.length);
	}

	@Override
	public Matrix matrix(Weights weights) {
		try (Graph graph = newGraph()) {
			MlxMatrix matrix = MlxMatrix.copyOf(weights, graph, this.type);
			makePermanent(graph, matrix.arrays());
			return matrix;
		}
	}

	@Override
	public ExpertMatrices experts(List<Weights> weights) {
		try (Graph graph = newGraph()) {
			MlxExperts experts = MlxExperts.copyOf(weights, graph, this.type, this.device.isGpu());
			makePermanent(graph, experts.arrays());
			return experts;
		}
	}

	@Override
	public MlxCache newCache(int heads, int headSize) {
		MlxCache cache = new MlxCache(this, newGraph(), heads, headSize);
		this.caches.add(cache);
		return cache;
	}

	@Override
	public long cacheBytes(int heads, int headSize, int tokens) {
		return 2 * MlxCache.capacityFor(tokens) * heads * headSize * this.type.bytes;
	}

	@Override
	public Scope openScope() {
		Graph graph = newGraph();
		if (this.scope != null) {
			throw new IllegalStateException("A scope is already open");
		}
		this.scope = new MlxScope(this, graph);
		return this.scope;
	}

	ElementType type() {
		return this.type;
	}

	MlxConstants constants() {
		return this.constants;
	}

	/**
	 * Takes ownership of an array, until the state frees it or this backend is closed.
	 */
	StateArray newState(MlxArray array) {
		this.states.add(array);
		return new StateArray(this, array);
	}

	void forget(MlxCache cache) {
		this.caches.remove(cache);
	}

	void forget(MlxScope closedScope) {
		if (closedScope.equals(this.scope)) {
			this.scope = null;
		}
	}

	@Override
	public void close() {
		if (this.closed) {
			return;
		}
		requireOwnThread();
		this.closed = true;
		if (this.scope != null) {
			this.scope.close();
		}
		List.copyOf(this.caches).forEach(MlxCache::close);
		this.states.forEach(MlxArray::free);
		this.permanent.forEach(MlxArray::free);
		this.device.closeStream(this.stream);
	}

	private MlxArray permanentArray(Function<Graph, MlxArray> maker) {
		try (Graph graph = newGraph()) {
			MlxArray array = maker.apply(graph);
			makePermanent(graph, List.of(array));
			return array;
		}
	}

	/** Converts now, so that a checkpoint is never held whole in two types. */
	private void makePermanent(Graph graph, List<MlxArray> arrays) {
		graph.evaluate(arrays);
		arrays.forEach((array) -> this.permanent.add(graph.release(array)));
	}

	private Graph newGraph() {
		requireOwnThread();
		if (this.closed) {
			throw new IllegalStateException("The backend is closed");
		}
		return this.root.sibling();
	}

	private void requireOwnThread() {
		if (!Thread.currentThread().equals(this.thread)) {
			throw new IllegalStateException("This backend belongs to the thread " + this.thread.getName());
		}
	}

	record StateArray(MlxBackend backend, MlxArray array) implements RecurrentState.Buffer {

		@Override
		public void free() {
			this.backend.states.remove(this.array);
			this.array.free();
		}

	}

}
