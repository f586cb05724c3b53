package dev.formwork.deployment;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import dev.formwork.testing.Request;

/**
 * Clients that ask again as soon as they have an answer, and never retry. Half of them
 * stream.
 */
final class Load implements AutoCloseable {

	private static final int CLIENTS = 8;

	private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

	private final List<Future<List<Answer>>> clients = new ArrayList<>();

	private volatile boolean finished;

	Load(Address api, Request request) {
		for (int client = 0; client < CLIENTS; client++) {
			Request own = request.streamed(client % 2 == 0);
			this.clients.add(this.threads.submit(() -> {
				List<Answer> answers = new ArrayList<>();
				while (!this.finished) {
					answers.add(api.ask(own));
				}
				return answers;
			}));
		}
	}

	/** Every answer. It throws if a client got none, or a part of one. */
	List<Answer> finish() throws ExecutionException, InterruptedException {
		this.finished = true;
		List<Answer> answers = new ArrayList<>();
		for (Future<List<Answer>> client : this.clients) {
			answers.addAll(client.get());
		}
		return answers;
	}

	@Override
	public void close() {
		this.threads.shutdownNow();
	}

}
