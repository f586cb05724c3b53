package dev.formwork.schema;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.formwork.automaton.WorkBudget;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Resolves references inside one document. Nothing is ever fetched. */
final class References {

	/** The name under which 2019-09's nameless {@code $recursiveAnchor} is kept. */
	static final String RECURSIVE_ANCHOR = "";

	private static final String DEFAULT_BASE = "formwork:/schema";

	private final Location root;

	private final Map<String, Location> byUri = new HashMap<>();

	private final Map<String, String> urisByResource = new HashMap<>();

	private final Map<String, Map<String, Location>> dynamicAnchorsByResource = new HashMap<>();

	References(Location root) {
		this.root = root;
	}

	@Nullable Location resolve(String reference, Location from) {
		WorkBudget.charge(reference.length());
		int hash = reference.indexOf('#');
		String address = (hash < 0) ? reference : reference.substring(0, hash);
		String fragment = fragmentOf(reference);
		if (!fragment.isEmpty() && !fragment.startsWith("/")) {
			return indexed().get(absolute(address, uriOf(from.resource)) + "#" + fragment);
		}
		if (!address.isEmpty()) {
			Location resource = indexed().get(absolute(address, uriOf(from.resource)));
			return (resource == null) ? null : resource.follow(fragment);
		}
		// Clients paste whole schemas into others without rewriting their pointers,
		// so one that dangles is tried from each enclosing schema, the nearest first.
		Location target = from.resource.follow(fragment);
		for (Location around = from; target == null && around != null; around = around.parent) {
			boolean plausible = around.resource == around || fragment.startsWith("/$defs/")
					|| fragment.startsWith("/definitions/");
			target = plausible ? around.follow(fragment) : null;
		}
		return target;
	}

	@Nullable Location at(String pointer) {
		return root.follow(pointer);
	}

	static String fragmentOf(String reference) {
		String fragment = reference.contains("#") ? reference.substring(reference.indexOf('#') + 1) : "";
		try {
			return URLDecoder.decode(fragment.replace("+", "%2B"), StandardCharsets.UTF_8);
		}
		catch (IllegalArgumentException strayPercentSign) {
			return fragment;
		}
	}

	/** The dynamic anchors that a resource declares, by name. */
	Map<String, Location> dynamicAnchors(Location resource) {
		indexed();
		return dynamicAnchorsByResource.getOrDefault(resource.pointer, Map.of());
	}

	List<Location> allDynamicAnchors() {
		indexed();
		return dynamicAnchorsByResource.values().stream().flatMap((anchors) -> anchors.values().stream()).toList();
	}

	private Map<String, Location> indexed() {
		if (byUri.isEmpty()) {
			byUri.put(uriOf(root), root);
			index(root, ObjectRole.SCHEMA);
		}
		return byUri;
	}

	private void index(Location at, ObjectRole role) {
		if (role == ObjectRole.SCHEMA && at.node.isObject()) {
			register(at);
		}
		for (Map.Entry<String, JsonNode> member : at.node.properties()) {
			ObjectRole inner = role.ofMember(member.getKey());
			if (inner != ObjectRole.DATA && member.getValue().isContainer()) {
				index(at.member(member.getKey()), inner);
			}
		}
		for (int i = 0; at.node.isArray() && i < at.node.size(); i++) {
			index(at.item(i), role);
		}
	}

	private void register(Location schema) {
		String uri = uriOf(schema.resource);
		if (schema.resource == schema) {
			byUri.putIfAbsent(uri, schema);
		}
		String dynamicAnchor = text(schema, "$dynamicAnchor");
		for (String anchor : new String[] { fragmentOf(schema.draft.idOf(schema.node)), text(schema, "$anchor"),
				dynamicAnchor }) {
			if (!anchor.isEmpty()) {
				byUri.putIfAbsent(uri + "#" + anchor, schema);
			}
		}
		if (!dynamicAnchor.isEmpty() || schema.node.path("$recursiveAnchor").booleanValue(false)) {
			dynamicAnchorsByResource.computeIfAbsent(schema.resource.pointer, (_) -> new HashMap<>())
				.putIfAbsent(dynamicAnchor, schema);
		}
	}

	private static String text(Location schema, String keyword) {
		JsonNode value = schema.node.path(keyword);
		return value.isString() ? value.stringValue() : "";
	}

	private String uriOf(Location resource) {
		String uri = urisByResource.get(resource.pointer);
		if (uri == null) {
			uri = absolute(resource.draft.idOf(resource.node).replaceFirst("(?s)#.*", ""),
					(resource.parent == null) ? DEFAULT_BASE : uriOf(resource.parent.resource));
			urisByResource.put(resource.pointer, uri);
		}
		return uri;
	}

	private static String absolute(String address, String base) {
		// Removing dot segments takes quadratic time.
		long length = address.length() + (long) base.length();
		WorkBudget.charge(length + length * length / 256);
		try {
			return address.isEmpty() ? base
					: new URI(base).resolve(new URI(address)).toString().replaceFirst(":///", ":/");
		}
		catch (URISyntaxException notAUri) {
			return address;
		}
	}

}
