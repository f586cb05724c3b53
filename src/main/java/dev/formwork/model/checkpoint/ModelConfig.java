package dev.formwork.model.checkpoint;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntPredicate;

import dev.formwork.model.ModelException;
import dev.formwork.support.Internal;
import dev.formwork.text.TokenizerFiles;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A checkpoint's {@code config.json}, or a section of it. A setting that is null counts
 * as absent, and one of the wrong kind is an error that names it.
 *
 * @param outer where to look for what {@code settings} lacks
 */
@Internal
public record ModelConfig(JsonNode settings, JsonNode outer) {

	/** Far above any real setting, and small enough to allocate. */
	private static final int MAX_COUNT = 1 << 26;

	/** Of a multimodal checkpoint, reads the text model's settings. */
	public static ModelConfig read(Path folder) {
		Path file = folder.resolve("config.json");
		if (!Files.isRegularFile(file)) {
			throw new ModelException(folder + " has no config.json");
		}
		JsonNode root = TokenizerFiles.readJson(file);
		JsonNode text = root.path("text_config");
		return new ModelConfig(text.isObject() ? text : root, root);
	}

	public ModelConfig section(String name) {
		return new ModelConfig(get(name), MissingNode.getInstance());
	}

	public boolean has(String name) {
		return !get(name).isMissingNode();
	}

	/** A whole number above zero. */
	public int size(String name) {
		int size = count(name, 0);
		if (size == 0) {
			throw invalid(name, "a whole number above zero");
		}
		return size;
	}

	public int size(String name, int fallback) {
		return has(name) ? size(name) : fallback;
	}

	/** A whole number that may be zero. */
	public int count(String name, int fallback) {
		if (has(name) && (get(name).asInt(-1) < 0 || get(name).asInt(-1) > MAX_COUNT)) {
			throw invalid(name, "a whole number up to " + MAX_COUNT);
		}
		return get(name).asInt(fallback);
	}

	/** A list of whole numbers, which is empty if the setting is absent. */
	public List<Integer> counts(String name) {
		if (has(name) && !(get(name).isArray() && get(name).valueStream().allMatch(JsonNode::isInt))) {
			throw invalid(name, "a list of whole numbers");
		}
		return get(name).valueStream().map(JsonNode::asInt).toList();
	}

	public double number(String name) {
		if (!get(name).isNumber() || get(name).asDouble() < 0) {
			throw invalid(name, "a number, not negative");
		}
		return get(name).asDouble();
	}

	public double number(String name, double fallback) {
		return has(name) ? number(name) : fallback;
	}

	public double[] numbers(String name, int count) {
		JsonNode list = get(name);
		if (!list.isArray() || list.size() != count || !list.valueStream().allMatch(JsonNode::isNumber)) {
			throw invalid(name, "a list of " + count + " numbers");
		}
		return list.valueStream().mapToDouble(JsonNode::asDouble).toArray();
	}

	public boolean flag(String name, boolean fallback) {
		if (has(name) && !get(name).isBoolean()) {
			throw invalid(name, "true or false");
		}
		return get(name).asBoolean(fallback);
	}

	public String text(String name, String fallback) {
		return get(name).asString(fallback);
	}

	/**
	 * Which layers have a sliding window.
	 * @param fallback the answer where the checkpoint lists no {@code layer_types}
	 */
	public IntPredicate slidingLayers(int layers, IntPredicate fallback) {
		return layersOfType("sliding_attention", layers, fallback);
	}

	/**
	 * Which layers are of a family's second type, beside {@code full_attention}.
	 * @param fallback the answer where the checkpoint lists no {@code layer_types}
	 */
	public IntPredicate layersOfType(String second, int layers, IntPredicate fallback) {
		if (!has("layer_types")) {
			return fallback;
		}
		List<String> types = get("layer_types").valueStream().map((type) -> type.asString("")).toList();
		if (types.size() < layers || !List.of("full_attention", second).containsAll(types)) {
			throw invalid("layer_types", "full_attention or " + second + " for each of " + layers + " layers");
		}
		return (layer) -> types.get(layer).equals(second);
	}

	/** Refuses a checkpoint that uses a feature, rather than run it wrongly. */
	public void refuse(String name, boolean used) {
		if (used) {
			throw new ModelException("config.json sets " + name + " to " + get(name) + ", which is not supported");
		}
	}

	private JsonNode get(String name) {
		JsonNode value = this.settings.hasNonNull(name) ? this.settings.path(name) : this.outer.path(name);
		return value.isNull() ? MissingNode.getInstance() : value;
	}

	private ModelException invalid(String name, String expected) {
		return new ModelException(
				"config.json has " + (has(name) ? get(name) + " for " : "no ") + name + ", which must be " + expected);
	}

}
