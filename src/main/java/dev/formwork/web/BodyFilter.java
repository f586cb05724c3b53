package dev.formwork.web;

import java.io.IOException;

import dev.formwork.generation.GenerationException;
import dev.formwork.generation.LimitProperties;
import dev.formwork.generation.MemoryLedger;
import dev.formwork.generation.Shutdown;
import dev.formwork.generation.WaitingRoom;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * Reads the body of each POST to the API, and opens its {@link Exchange}. A request takes
 * its place in the {@link WaitingRoom} only once its body is whole, so that slow uploads
 * keep nobody out.
 */
@Component
class BodyFilter extends OncePerRequestFilter {

	private final WaitingRoom waitingRoom;

	private final Shutdown shutdown;

	private final MemoryLedger ledger;

	private final LimitProperties limits;

	private final HandlerExceptionResolver errors;

	BodyFilter(WaitingRoom waitingRoom, Shutdown shutdown, MemoryLedger ledger, LimitProperties limits,
			@Qualifier("handlerExceptionResolver") HandlerExceptionResolver errors) {
		this.waitingRoom = waitingRoom;
		this.shutdown = shutdown;
		this.ledger = ledger;
		this.limits = limits;
		this.errors = errors;
	}

	@Override
	protected boolean shouldNotFilter(HttpServletRequest request) {
		return !request.getMethod().equals("POST") || !request.getServletPath().startsWith("/v1/");
	}

	@Override
	protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
			throws ServletException, IOException {
		try (Shutdown.Visit _ = this.shutdown.admit()) {
			byte[] body = receive(request);
			try (WaitingRoom.Ticket ticket = this.waitingRoom.enter();
					MemoryLedger.Reservation memory = this.ledger.open();
					Exchange exchange = new Exchange(request, response, body, ticket, memory)) {
				request.setAttribute(Exchange.ATTRIBUTE, exchange);
				exchange.admit(body);
				ticket.takeTurn();
				chain.doFilter(new BufferedRequest(request, body), response);
			}
		}
		catch (ApiException | GenerationException refusal) {
			this.errors.resolveException(request, response, null, refusal);
		}
	}

	private byte[] receive(HttpServletRequest request) throws IOException {
		try (MemoryLedger.Reservation memory = this.ledger.open()) {
			return new Upload(this.limits, memory, System::nanoTime).read(request);
		}
	}

}
