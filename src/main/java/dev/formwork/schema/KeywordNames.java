package dev.formwork.schema;

import java.util.List;

import dev.formwork.support.Internal;

/** The keywords of JSON Schema, in all the drafts that are read, and Formwork's own. */
@Internal
public final class KeywordNames {

	public static final String VERBATIM = "x-verbatim";

	public static final List<String> ALL = List.of("""
			type enum const minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern \
			format items prefixItems additionalItems minItems maxItems contains minContains maxContains uniqueItems \
			properties patternProperties additionalProperties propertyNames required minProperties maxProperties \
			dependencies dependentRequired dependentSchemas allOf anyOf oneOf not if then else unevaluatedItems \
			unevaluatedProperties $ref $dynamicRef $recursiveRef $defs definitions $schema $id id $anchor \
			$dynamicAnchor $recursiveAnchor $vocabulary $comment title description default examples deprecated \
			readOnly writeOnly contentEncoding contentMediaType contentSchema x-verbatim""".split(" ", -1));

	private KeywordNames() {
	}

}
