package dev.formwork.schema;

import tools.jackson.databind.JsonNode;

/** The versions of JSON Schema, oldest first. */
enum SchemaDraft {

	DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020,

	/** 2020-12, with the spellings of the older drafts as well. */
	UNDECLARED;

	static SchemaDraft declaredBy(JsonNode schema, SchemaDraft otherwise) {
		JsonNode declared = schema.get("$schema");
		if (declared == null || !declared.isString()) {
			return otherwise;
		}
		String uri = declared.stringValue();
		if (uri.contains("draft-04")) {
			return DRAFT_4;
		}
		if (uri.contains("draft-06")) {
			return DRAFT_6;
		}
		if (uri.contains("draft-07")) {
			return DRAFT_7;
		}
		return uri.contains("2019-09") ? DRAFT_2019 : uri.contains("2020-12") ? DRAFT_2020 : otherwise;
	}

	boolean isAtLeast(SchemaDraft other) {
		return compareTo(other) >= 0;
	}

	boolean ignoresSiblingsOfRef() {
		return !isAtLeast(DRAFT_2019);
	}

	/** The schema's own identifier, or an empty string. */
	String idOf(JsonNode schema) {
		JsonNode id = (this == DRAFT_4) ? null : schema.get("$id");
		if (id == null && (this == DRAFT_4 || this == UNDECLARED)) {
			id = schema.get("id");
		}
		return (id == null || !id.isString() || (ignoresSiblingsOfRef() && schema.has("$ref"))) ? "" : id.stringValue();
	}

}
