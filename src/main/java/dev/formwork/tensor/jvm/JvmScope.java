package dev.formwork.tensor.jvm;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;

import dev.formwork.tensor.Activation;
import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.KvCache;
import dev.formwork.tensor.Logits;
import dev.formwork.tensor.Matrix;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Rope;
import dev.formwork.tensor.Routes;
import dev.formwork.tensor.Scope;
import dev.formwork.tensor.Span;
import dev.formwork.tensor.Tensor;
import org.jspecify.annotations.Nullable;

/** Runs each operation at once, in 32-bit floats. */
final class JvmScope implements Scope {

	/**
	 * The cost of one element of a cheap loop, in multiplications of a matrix product.
	 */
	static final int LIGHT = 4;

	/** The same for a loop that calls for an exponential or moves single numbers. */
	private static final int HEAVY = 24;

	private final Workers workers;

	private final FloatPool pool;

	private final MatrixProduct product;

	private final Attention[] attentionByWorker;

	private final JvmRecurrence recurrence;

	private final List<JvmTensor> owned = new ArrayList<>();

	private final IdentityHashMap<Rope, RotaryTable> rotaryTables = new IdentityHashMap<>();

	JvmScope(Workers workers, FloatPool pool, MatrixProduct product, Attention[] attentionByWorker,
			JvmRecurrence recurrence) {
		this.recurrence = recurrence;
		this.workers = workers;
		this.pool = pool;
		this.product = product;
		this.attentionByWorker = attentionByWorker;
	}

	@Override
	public Tensor tensor(float[] values, int rows, int columns) {
		JvmTensor out = allocate(rows, columns);
		return eachRow(out, LIGHT,
				(row) -> System.arraycopy(values, row * columns, out.data(), out.start(row), columns));
	}

	@Override
	public Tensor embed(Matrix table, int[] ids) {
		for (int id : ids) {
			Objects.checkIndex(id, table.rows());
		}
		JvmTensor out = allocate(ids.length, table.columns());
		return eachRow(out, HEAVY, (row) -> ((PanelMatrix) table).readRow(ids[row], out.data(), out.start(row)));
	}

	@Override
	public JvmTensor linear(Tensor x, Matrix weights) {
		requireEqual(x.columns(), weights.columns());
		JvmTensor out = allocate(x.rows(), weights.rows());
		this.product.multiply((JvmTensor) x, (PanelMatrix) weights, out);
		return out;
	}

	@Override
	public Tensor add(Tensor x, Tensor y) {
		requireEqual(x.columns(), y.columns());
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, LIGHT, (row) -> FloatLoops.add(data(x), out.start(row), data(y),
				(y.rows() == 1) ? 0 : out.start(row), out.data(), out.stride()));
	}

	@Override
	public Tensor scale(Tensor x, float factor) {
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, LIGHT,
				(row) -> FloatLoops.scale(data(x), out.start(row), factor, out.data(), out.start(row), out.columns()));
	}

	@Override
	public Tensor gate(Activation activation, Tensor gate, Tensor x) {
		requireEqual(gate.columns(), x.columns());
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, HEAVY,
				(row) -> FloatLoops.gate(activation, data(gate), data(x), out.data(), out.start(row), out.stride()));
	}

	@Override
	public Tensor clampedGate(Tensor gate, Tensor x, float sharpness, float limit) {
		requireEqual(gate.columns(), x.columns());
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, HEAVY, (row) -> FloatLoops.clampedGate(data(gate), data(x), sharpness, limit, out.data(),
				out.start(row), out.stride()));
	}

	@Override
	public Tensor multiply(Tensor x, Tensor y) {
		JvmTensor out = allocate(x.rows(), x.columns());
		if (y.columns() == 1) {
			return eachRow(out, LIGHT, (row) -> FloatLoops.scale(data(x), out.start(row),
					data(y)[((JvmTensor) y).start(row)], out.data(), out.start(row), out.columns()));
		}
		requireEqual(x.columns(), y.columns());
		return eachRow(out, LIGHT,
				(row) -> FloatLoops.multiply(data(x), data(y), out.data(), out.start(row), out.stride()));
	}

	@Override
	public Tensor sigmoid(Tensor x) {
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, HEAVY, (row) -> FloatLoops.sigmoid(data(x), out.data(), out.start(row), out.stride()));
	}

	@Override
	public Tensor rmsNorm(Tensor x, int width, @Nullable Tensor weight, float epsilon) {
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, LIGHT, (row) -> {
			for (int at = out.start(row); at < out.start(row) + x.columns(); at += width) {
				float meanSquare = FloatLoops.sumOfSquares(data(x), at, width) / width;
				FloatLoops.scale(data(x), at, (float) (1 / Math.sqrt(meanSquare + epsilon)), out.data(), at, width);
				if (weight != null) {
					FloatLoops.multiply(out.data(), at, data(weight), width);
				}
			}
		});
	}

	@Override
	public Tensor rope(Tensor x, Rope rope, List<Span> spans) {
		RotaryTable known = this.rotaryTables.get(rope);
		if (known == null || !known.spans().equals(spans)) {
			known = RotaryTable.of(rope, spans);
			this.rotaryTables.put(rope, known);
		}
		float[] table = known.table();
		int headSize = rope.headSize();
		int turning = 2 * rope.pairs();
		JvmTensor out = allocate(x.rows(), x.columns());
		return eachRow(out, LIGHT, (row) -> {
			for (int at = out.start(row); at < out.start(row) + x.columns(); at += headSize) {
				FloatLoops.rotate(data(x), at, table, row * turning, out.data(), turning / 2);
				System.arraycopy(data(x), at + turning, out.data(), at + turning, headSize - turning);
			}
		});
	}

	@Override
	public void store(Tensor keys, Tensor values, List<Span> spans, List<KvCache> caches) {
		requireEqual(keys.columns(), values.columns());
		int firstRow = 0;
		for (int i = 0; i < spans.size(); i++) {
			Span span = spans.get(i);
			PagedCache cache = (PagedCache) caches.get(i);
			requireEqual(keys.columns(), cache.heads() * cache.headSize());
			cache.prepareToWrite(span.position(), span.end());
			int first = firstRow;
			this.workers.forEach(span.rows(), (long) HEAVY * span.rows() * keys.columns(), (row, _) -> cache
				.write(span.position() + row, data(keys), data(values), ((JvmTensor) keys).start(first + row)));
			firstRow += span.rows();
		}
	}

	@Override
	public Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window) {
		return attend(queries, spans, caches, scale, window, null);
	}

	@Override
	public Tensor attend(Tensor queries, List<Span> spans, List<KvCache> caches, float scale, int window,
			@Nullable Tensor sinks) {
		List<Attention.Task> tasks = new ArrayList<>();
		long work = 0;
		int firstRow = 0;
		for (int i = 0; i < spans.size(); i++) {
			Span span = spans.get(i);
			PagedCache cache = (PagedCache) caches.get(i);
			cache.requireHolds(Math.max(0, span.position() + 1 - window), span.end());
			int queryHeads = queries.columns() / cache.headSize();
			int sharing = queryHeads / cache.heads();
			// Tasks are made smaller where a core would otherwise get none.
			int perTask = Math.min(Attention.MAX_QUERIES,
					Math.ceilDiv(queries.rows() * queryHeads, this.workers.threads()));
			for (int head = 0; head < cache.heads(); head++) {
				for (int first = 0; first < span.rows() * sharing; first += perTask) {
					tasks.add(new Attention.Task(cache, head, sharing, firstRow, span.position(), first,
							Math.min(perTask, span.rows() * sharing - first)));
				}
			}
			work += (long) LIGHT * span.rows() * queries.columns() * Math.min(span.end(), window);
			firstRow += span.rows();
		}
		JvmTensor out = allocate(queries.rows(), queries.columns());
		this.workers.forEach(tasks.size(), work, (task, worker) -> this.attentionByWorker[worker].run(tasks.get(task),
				(JvmTensor) queries, scale, window, (JvmTensor) sinks, out));
		return out;
	}

	@Override
	public Tensor convolve(Tensor x, Convolution convolution, List<Span> spans, List<RecurrentState> states) {
		return this.recurrence.convolve(this, (JvmTensor) x, convolution, spans, states);
	}

	@Override
	public Tensor deltaRule(DeltaRule.Inputs inputs, DeltaRule rule, List<Span> spans, List<RecurrentState> states) {
		return this.recurrence.deltaRule(this, inputs, rule, spans, states);
	}

	@Override
	public Routes route(Tensor logits, int chosen, boolean renormalizes, @Nullable Tensor scales) {
		return new JvmRoutes(this, this.product, (JvmTensor) logits, chosen, renormalizes, (JvmTensor) scales);
	}

	@Override
	public JvmTensor selectRows(Tensor x, int[] rows) {
		JvmTensor out = allocate(rows.length, x.columns());
		return eachRow(out, LIGHT, (row) -> System.arraycopy(data(x),
				out.start(Objects.checkIndex(rows[row], x.rows())), out.data(), out.start(row), x.columns()));
	}

	@Override
	public Tensor sliceColumns(Tensor x, int first, int count) {
		Objects.checkFromIndexSize(first, count, x.columns());
		JvmTensor out = allocate(x.rows(), count);
		return eachRow(out, LIGHT, (row) -> System.arraycopy(data(x), ((JvmTensor) x).start(row) + first, out.data(),
				out.start(row), count));
	}

	@Override
	public void keepOnly(Tensor... tensors) {
		List<Tensor> kept = List.of(tensors);
		for (int i = this.owned.size() - 1; i >= 0; i--) {
			if (!kept.contains(this.owned.get(i))) {
				this.pool.give(this.owned.remove(i).data());
			}
		}
	}

	@Override
	public Logits logits(Tensor x, Matrix head) {
		requireEqual(x.columns(), head.columns());
		return new JvmLogits(this, this.product, (JvmTensor) x, (PanelMatrix) head);
	}

	@Override
	public void evaluate() {
		// Every operation has already run.
	}

	@Override
	public float[] read(Tensor x) {
		float[] values = new float[x.rows() * x.columns()];
		for (int row = 0; row < x.rows(); row++) {
			System.arraycopy(data(x), ((JvmTensor) x).start(row), values, row * x.columns(), x.columns());
		}
		return values;
	}

	@Override
	public void close() {
		keepOnly();
	}

	JvmTensor allocate(int rows, int columns) {
		JvmTensor tensor = new JvmTensor(this.pool.take(Math.multiplyExact(rows, Simd.padded(columns))), rows, columns);
		this.owned.add(tensor);
		return tensor;
	}

	JvmTensor eachRow(JvmTensor out, int costPerElement, IntConsumer body) {
		this.workers.forEach(out.rows(), (long) costPerElement * out.rows() * out.columns(),
				(row, _) -> body.accept(row));
		return out;
	}

	private static float[] data(Tensor tensor) {
		return ((JvmTensor) tensor).data();
	}

	static void requireEqual(int columns, int otherColumns) {
		if (columns != otherColumns) {
			throw new IllegalArgumentException("Rows of " + columns + " and " + otherColumns + " columns do not match");
		}
	}

	/** Each row's cosines and then its sines, which all the layers of a pass share. */
	@SuppressWarnings("ArrayRecordComponent")
	private record RotaryTable(List<Span> spans, float[] table) {

		static RotaryTable of(Rope rope, List<Span> spans) {
			int pairs = rope.pairs();
			float[] table = new float[spans.stream().mapToInt(Span::rows).sum() * 2 * pairs];
			int at = 0;
			for (Span span : spans) {
				for (int position = span.position(); position < span.end(); position++, at += 2 * pairs) {
					for (int pair = 0; pair < pairs; pair++) {
						float angle = position * rope.frequency(pair);
						table[at + pair] = rope.amplitude() * (float) Math.cos(angle);
						table[at + pairs + pair] = rope.amplitude() * (float) Math.sin(angle);
					}
				}
			}
			return new RotaryTable(List.copyOf(spans), table);
		}

	}

}
