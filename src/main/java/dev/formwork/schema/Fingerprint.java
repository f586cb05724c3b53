package dev.formwork.schema;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import tools.jackson.databind.JsonNode;

/** Hashes a schema so that two spellings with the same grammar mostly get one hash. */
final class Fingerprint {

	private Fingerprint() {
	}

	static String of(JsonNode schema) {
		StringBuilder text = new StringBuilder();
		write(schema, ObjectRole.SCHEMA, text);
		try {
			// UTF-8 would turn every lone surrogate into the same byte.
			byte[] units = new byte[2 * text.length()];
			ByteBuffer.wrap(units).asCharBuffer().put(text.toString());
			return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(units));
		}
		catch (NoSuchAlgorithmException ex) {
			throw new IllegalStateException(ex);
		}
	}

	private static void write(JsonNode node, ObjectRole role, StringBuilder text) {
		if (node.isObject()) {
			List<Map.Entry<String, JsonNode>> members = new ArrayList<>(node.properties());
			if (role == ObjectRole.SCHEMA) {
				members.sort(Map.Entry.comparingByKey());
			}
			text.append('{');
			for (Map.Entry<String, JsonNode> member : members) {
				writeString(member.getKey(), text);
				write(member.getValue(), role.ofMember(member.getKey()), text);
			}
			text.append('}');
		}
		else if (node.isArray()) {
			text.append('[');
			node.forEach((item) -> write(item, role, text));
			text.append(']');
		}
		else if (node.isString()) {
			writeString(node.stringValue(), text);
		}
		else {
			text.append(node.isNull() ? "null" : node.asString()).append(',');
		}
	}

	private static void writeString(String string, StringBuilder text) {
		text.append('"').append(string.length()).append(':').append(string);
	}

}
