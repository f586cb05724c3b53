package dev.formwork.schema.repair;

import java.util.List;
import java.util.Map;
import java.util.regex.PatternSyntaxException;

import dev.formwork.automaton.PcrePattern;
import dev.formwork.automaton.WorkBudget;
import dev.formwork.schema.Formats;
import dev.formwork.schema.JsonValues;
import dev.formwork.schema.SchemaException;
import dev.formwork.schema.SchemaPosition;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads patterns that were written for PCRE, and lets a pattern overrule its format. */
final class PatternRepairs {

	private PatternRepairs() {
	}

	static void repair(SchemaPosition position, MovedMembers moves, RepairLog log) {
		ObjectNode schema = position.node();
		if (schema.path("pattern").isString()) {
			String pattern = rewrite(schema.path("pattern").stringValue(), position.pointerTo("pattern"), "pattern",
					log);
			schema.put("pattern", pattern);
			String format = schema.path("format").stringValue("");
			if (Formats.contradicts(format, pattern)) {
				schema.remove("format");
				log.add(position, "format", "No string that matches the pattern has the format " + format
						+ ", so only the pattern applies");
			}
		}
		if (schema.path("patternProperties") instanceof ObjectNode byPattern) {
			ObjectNode rewritten = schema.putObject("patternProperties");
			for (Map.Entry<String, JsonNode> member : byPattern.properties()) {
				String pointer = JsonValues.pointer(position.pointerTo("patternProperties"), member.getKey());
				String pattern = rewrite(member.getKey(), pointer, "patternProperties", log);
				if (!pattern.equals(member.getKey())) {
					// Two spellings may be rewritten alike, and both their schemas apply.
					while (byPattern.has(pattern) || rewritten.has(pattern)) {
						WorkBudget.charge(WorkBudget.STEPS_PER_ENTRY + pattern.length());
						pattern += "(?:)";
					}
					moves.add(pointer, JsonValues.pointer("", pattern));
				}
				rewritten.set(pattern, member.getValue());
			}
		}
	}

	private static String rewrite(String pattern, String pointer, String keyword, RepairLog log) {
		try {
			PcrePattern.Rewritten rewritten = PcrePattern.rewrite(pattern);
			List<String> constructs = rewritten.constructs();
			if (!constructs.isEmpty()) {
				log.add(new Repair(pointer,
						"The pattern has " + String.join(" and ", constructs) + ", and is read as in PCRE", true));
			}
			return rewritten.source();
		}
		catch (PatternSyntaxException ex) {
			throw new SchemaException(SchemaException.Kind.INVALID, pointer, keyword,
					ex.getDescription() + " near character " + ex.getIndex());
		}
	}

}
