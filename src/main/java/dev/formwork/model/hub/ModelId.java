package dev.formwork.model.hub;

import java.util.regex.Pattern;

/**
 * A repository and a branch, tag or commit of it. The syntax is strict, so that no id can
 * name a path outside the cache or change the meaning of a URL.
 */
record ModelId(String repository, String revision) {

	private static final String NAME = "\\w[\\w.-]{0,95}";

	private static final Pattern SYNTAX = Pattern.compile("(%1$s/)?%1$s(@%1$s(/%1$s){0,4})?".formatted(NAME));

	static boolean isValid(String id) {
		return SYNTAX.matcher(id).matches() && !id.contains("..") && !id.contains("--");
	}

	static ModelId parse(String id) {
		if (!isValid(id)) {
			throw new HubException("'" + id + "' is not a model id such as owner/name or owner/name@revision");
		}
		String[] parts = id.split("@", 2);
		return new ModelId(parts[0], (parts.length == 2) ? parts[1] : "main");
	}

	static boolean isCommit(String revision) {
		return revision.matches("[0-9a-f]{40}");
	}

	@Override
	public String toString() {
		return this.revision.equals("main") ? this.repository : this.repository + "@" + this.revision;
	}

}
