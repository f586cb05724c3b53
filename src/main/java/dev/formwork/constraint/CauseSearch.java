package dev.formwork.constraint;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import com.networknt.schema.Error;
import com.networknt.schema.path.NodePath;
import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Picks, from all that is wrong with a document, the {@link Cause} that best explains one
 * place in it: the focus. An {@link Evaluation} hands it each failed subschema, innermost
 * first, and gets back a summary of constant size.
 * <p>
 * Where all parts must hold, the cause nearest the focus wins. Of a union, only the
 * branch that the value was most likely meant for counts: 250 fails "an integer up to
 * 100, or null" for its {@code maximum}, and not for being no null.
 */
final class CauseSearch {

	private static final String FALSE_SCHEMA = "false";

	/** What the upgraded schema calls a keyword, and what may have been written. */
	private static final Map<String, String> RENAMED = Map.of("enum", "const", "items", "additionalItems",
			"dependentRequired", "dependencies", "dependentSchemas", "dependencies");

	/** A subschema that fails under these is not itself what is wrong. */
	private static final Set<String> TESTS = Set.of("if", "not", "contains", "propertyNames");

	private static final Comparator<Cause> NEAREST = Comparator.comparingLong(CauseSearch::depth)
		.thenComparing((cause) -> !cause.keyword().equals("type"));

	private static final Comparator<Failure> LIKELIEST = Comparator.comparing(Failure::misfit)
		.thenComparingLong(Failure::elsewhere)
		.thenComparingLong(Failure::inFocus)
		.thenComparingLong((failure) -> (failure.cause() != null) ? -depth(failure.cause()) : 0);

	private final String focus;

	CauseSearch(String focus) {
		this.focus = focus;
	}

	/**
	 * Sums up a subschema that a value has failed.
	 * @param definition the subschema, upgraded
	 * @param errors all that the library found, with those of {@code inner}
	 * @param inner the subschemas that failed while it ran
	 */
	Failure summarize(JsonNode definition, JsonNode value, List<Error> errors, List<Inner> inner) {
		List<Failure> parts = new ArrayList<>();
		Set<Error> inherited = Collections.newSetFromMap(new IdentityHashMap<>());
		List<Failure> anyOf = new ArrayList<>();
		List<Failure> oneOf = new ArrayList<>();
		for (Inner failed : inner) {
			WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY);
			inherited.add(failed.error());
			String applicator = applicator(failed.reference());
			switch (applicator) {
				case "anyOf" -> anyOf.add(failed.failure());
				case "oneOf" -> oneOf.add(failed.failure());
				case "allOf", "then", "else" -> parts.add(failed.failure());
				default -> {
					if (!TESTS.contains(applicator)) {
						parts.add(applied(asWritten(applicator, definition), failed.failure()));
					}
				}
			}
		}
		boolean noneOfOneOf = !oneOf.isEmpty() && oneOf.size() == definition.path("oneOf").size();
		if (noneOfOneOf) {
			parts.add(likeliest(oneOf));
		}
		if (!anyOf.isEmpty() && anyOf.size() == definition.path("anyOf").size()) {
			parts.add(likeliest(anyOf));
		}
		for (Error error : errors) {
			if (!inherited.contains(error) && !(noneOfOneOf && "oneOf".equals(error.getKeyword()))) {
				parts.add(own(error, definition, value));
			}
		}
		return all(parts);
	}

	/** The keyword that holds a reference at {@code /$defs/7/allOf/0/$ref}. */
	private static String applicator(NodePath reference) {
		boolean wrapped = reference.getName(2).equals("allOf") && reference.getNameCount() > 5;
		return reference.getName(wrapped ? 4 : 2);
	}

	private Failure own(Error error, JsonNode definition, JsonNode value) {
		String keyword = String.valueOf(error.getKeyword());
		JsonNode demand = keyword.equals(FALSE_SCHEMA) ? BooleanNode.FALSE : error.getSchemaNode();
		if (keyword.equals("not") && demand.path("not").has("contains")) {
			keyword = "contains";
		}
		else if (keyword.endsWith("Contains")) {
			demand = definition.path(keyword);
			keyword = (keyword.equals("minContains") && demand.asInt(1) == 1) ? "contains" : keyword;
		}
		String pointer = error.getInstanceLocation().toString();
		WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY + pointer.length());
		Misfit misfit = switch (keyword) {
			case "type", FALSE_SCHEMA -> Misfit.TYPE;
			case "enum" -> (demand.size() == 1) ? Misfit.CONSTANT : Misfit.LIST;
			default -> Misfit.NONE;
		};
		if (!pointer.equals(this.focus) && !pointer.startsWith(this.focus + "/")) {
			return new Failure(null, misfit, 0, 1);
		}
		return new Failure(new Cause(asWritten(keyword, definition), pointer, value, demand, error.getProperty()),
				misfit, 1, 0);
	}

	private static String asWritten(String keyword, JsonNode definition) {
		String older = RENAMED.get(keyword);
		return (older != null && definition.path("$comment").asString("").contains(older)) ? older : keyword;
	}

	/** A member's failure, as it bears on the object or array that holds the member. */
	private Failure applied(String keyword, Failure member) {
		Cause cause = member.cause();
		// The value in focus is under suspicion, so it cannot tell the branches apart.
		boolean inFocus = cause != null && cause.pointer().equals(this.focus);
		Misfit misfit = (inFocus || !keyword.matches("properties|prefixItems")) ? Misfit.NONE
				: switch (member.misfit()) {
					case CONSTANT -> Misfit.TAG;
					case LIST -> Misfit.MEMBER_LIST;
					default -> Misfit.NONE;
				};
		if (cause != null && cause.keyword().equals(FALSE_SCHEMA)) {
			cause = new Cause(keyword, cause.pointer(), cause.value(), cause.demand(), null);
		}
		return new Failure(cause, misfit, member.inFocus(), member.elsewhere());
	}

	private static Failure all(List<Failure> parts) {
		// Counts are capped, since shared subschemas can double them at each level.
		return new Failure(parts.stream().map(Failure::cause).filter(Objects::nonNull).min(NEAREST).orElse(null),
				parts.stream().map(Failure::misfit).max(Comparator.naturalOrder()).orElse(Misfit.NONE),
				Math.min(Integer.MAX_VALUE, parts.stream().mapToLong(Failure::inFocus).sum()),
				Math.min(Integer.MAX_VALUE, parts.stream().mapToLong(Failure::elsewhere).sum()));
	}

	/** Equally likely branches that each list types, or values, share one list. */
	private static Failure likeliest(List<Failure> branches) {
		Failure best = Collections.min(branches, LIKELIEST);
		Cause cause = best.cause();
		if (cause == null || !Set.of("type", "enum", "const").contains(cause.keyword())) {
			return best;
		}
		ArrayNode offered = JsonNodeFactory.instance.arrayNode();
		for (Failure branch : branches) {
			Cause other = branch.cause();
			if (other != null && LIKELIEST.compare(branch, best) == 0 && other.keyword().equals(cause.keyword())
					&& other.pointer().equals(cause.pointer())) {
				WorkBudget.charge(2L * other.demand().size());
				other.demand().forEach(offered::add);
			}
		}
		return new Failure(new Cause(cause.keyword(), cause.pointer(), cause.value(), offered, null), best.misfit(),
				best.inFocus(), best.elsewhere());
	}

	private static long depth(Cause cause) {
		WorkBudget.charge(1 + cause.pointer().length() / 8);
		return cause.pointer().chars().filter((c) -> c == '/').count();
	}

	/**
	 * Signs that a value was not meant for a subschema, the weakest first: a member is
	 * not in its list, the value is not in its own, the value is not the constant, a
	 * member is not its constant, and the value has another type.
	 */
	enum Misfit {

		NONE, MEMBER_LIST, LIST, CONSTANT, TAG, TYPE

	}

	/**
	 * @param cause the best at or under the focus, if there is one
	 * @param inFocus how many keywords fail there
	 * @param elsewhere how many others do
	 */
	record Failure(@Nullable Cause cause, Misfit misfit, long inFocus, long elsewhere) {
	}

	/**
	 * @param reference where the upgraded schema refers to the subschema that failed
	 * @param error what the library was told of it
	 */
	record Inner(NodePath reference, Error error, Failure failure) {
	}

}
