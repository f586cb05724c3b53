package dev.formwork.tensor.jvm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

import org.jspecify.annotations.Nullable;

import dev.formwork.tensor.Convolution;
import dev.formwork.tensor.DeltaRule;
import dev.formwork.tensor.RecurrentState;
import dev.formwork.tensor.Span;

import static dev.formwork.tensor.jvm.NativeMemory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

/**
 * The operations that carry a state from token to token. Each takes the tokens one by
 * one, so a result is the same to the last bit however a prompt is cut into passes.
 */
final class JvmRecurrence {

	private final NativeMemory memory;

	private final Workers workers;

	private final DeltaHead[] headByWorker;

	JvmRecurrence(NativeMemory memory, Workers workers) {
		this.memory = memory;
		this.workers = workers;
		this.headByWorker = new DeltaHead[workers.threads()];
		Arrays.setAll(this.headByWorker, (_) -> new DeltaHead());
	}

	JvmTensor convolve(JvmScope scope, JvmTensor x, Convolution convolution, List<Span> spans,
			List<RecurrentState> states) {
		int columns = x.columns();
		JvmScope.requireEqual(columns, convolution.columns());
		int remembered = convolution.taps() - 1;
		JvmTensor out = scope.allocate(x.rows(), columns);
		for (int i = 0, first = 0; i < spans.size(); first += spans.get(i++).rows()) {
			int rows = spans.get(i).rows();
			// The remembered rows, followed by the span's.
			JvmTensor window = scope.allocate(remembered + rows, columns);
			Floats before = (Floats) states.get(i).current();
			Floats after = stage(states.get(i), convolution.stateBytes());
			for (int row = 0; row < remembered; row++) {
				Floats.read(before, (long) row * columns, window.data(), window.start(row), columns);
			}
			System.arraycopy(x.data(), x.start(first), window.data(), window.start(remembered), rows * x.stride());
			for (int row = 0; row < remembered; row++) {
				after.write((long) row * columns, window.data(), window.start(rows + row), columns);
			}
			int firstRow = first;
			this.workers.forEach(rows, (long) JvmScope.LIGHT * convolution.taps() * rows * columns, (row, _) -> {
				int at = out.start(firstRow + row);
				Arrays.fill(out.data(), at, at + columns, 0);
				for (int tap = 0; tap <= remembered; tap++) {
					FloatLoops.addProducts(window.data(), window.start(row + tap), convolution.tap(tap), out.data(),
							at);
				}
			});
		}
		return out;
	}

	JvmTensor deltaRule(JvmScope scope, DeltaRule.Inputs inputs, DeltaRule rule, List<Span> spans,
			List<RecurrentState> states) {
		JvmScope.requireEqual(inputs.keys().columns(), rule.keyHeads() * rule.keySize());
		JvmScope.requireEqual(inputs.values().columns(), rule.valueHeads() * rule.valueSize());
		JvmTensor out = scope.allocate(inputs.values().rows(), inputs.values().columns());
		int[] firstRows = new int[spans.size() + 1];
		Floats[] after = new Floats[spans.size()];
		for (int i = 0; i < spans.size(); i++) {
			firstRows[i + 1] = firstRows[i] + spans.get(i).rows();
			after[i] = stage(states.get(i), rule.stateBytes());
		}
		this.workers.forEach(spans.size() * rule.valueHeads(), out.rows() * rule.stateBytes(), (item, worker) -> {
			// A prompt's heads are far more work than a decode step's, so they are spread
			// over the workers' shares.
			int span = item % spans.size();
			DeltaHead head = this.headByWorker[worker];
			head.load(rule, item / spans.size(), (Floats) states.get(span).current());
			for (int row = firstRows[span]; row < firstRows[span + 1]; row++) {
				head.step(rule, inputs, row, out);
			}
			head.save(rule, after[span]);
		});
		return out;
	}

	private Floats stage(RecurrentState state, long bytes) {
		Floats floats = new Floats(this.memory, this.memory.allocate(bytes), bytes);
		state.stage(floats);
		return floats;
	}

	/** A state's numbers, outside the heap. Indexes count floats. */
	record Floats(NativeMemory memory, long address, long bytes) implements RecurrentState.Buffer {

		/**
		 * @param source null for zeros
		 */
		static void read(@Nullable Floats source, long index, float[] target, int at, int count) {
			if (source == null) {
				Arrays.fill(target, at, at + count, 0);
				return;
			}
			MemorySegment.copy(ALL, JAVA_FLOAT_UNALIGNED, source.address + index * Float.BYTES, target, at, count);
		}

		void write(long index, float[] source, int at, int count) {
			MemorySegment.copy(source, at, ALL, JAVA_FLOAT_UNALIGNED, this.address + index * Float.BYTES, count);
		}

		@Override
		public void free() {
			this.memory.recycle(this.address, this.bytes);
		}

	}

}
