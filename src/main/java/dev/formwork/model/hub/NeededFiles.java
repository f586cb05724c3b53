package dev.formwork.model.hub;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which of a repository's files serve a model. Many hold the weights in several formats.
 */
final class NeededFiles {

	private static final List<String> REQUIRED = List.of("config.json", "tokenizer.json");

	private static final List<String> OPTIONAL = List.of("generation_config.json", "tokenizer_config.json",
			"special_tokens_map.json", "chat_template.jinja", "chat_template.json",
			"additional_chat_templates/tool_use.jinja", "model.safetensors.index.json");

	private static final String SINGLE = "model.safetensors";

	/** Shards are known by name, since converted models often carry a stale index. */
	private static final Pattern SHARD = Pattern.compile("model[\\w.]*-\\d+-of-(\\d{1,6})\\.safetensors");

	private NeededFiles() {
	}

	static List<String> settings(Set<String> names) {
		return Stream.concat(REQUIRED.stream(), OPTIONAL.stream()).filter(names::contains).toList();
	}

	static List<String> weights(Set<String> names) {
		return names.contains(SINGLE) ? List.of(SINGLE)
				: names.stream().filter(SHARD.asMatchPredicate()).sorted().toList();
	}

	/** Another tool may have cached a model's weights without its template. */
	static boolean hasChatTemplate(Path snapshot) throws IOException {
		Path settings = snapshot.resolve("tokenizer_config.json");
		return Files.exists(snapshot.resolve("chat_template.jinja"))
				|| Files.exists(snapshot.resolve("chat_template.json")) || (Files.exists(settings)
						&& Files.readString(settings, StandardCharsets.ISO_8859_1).contains("\"chat_template\""));
	}

	/** What a model with just these files lacks, if anything. */
	static Optional<String> missing(Set<String> names) {
		List<String> weights = weights(names);
		if (weights.isEmpty()) {
			return Optional.of("weights in the safetensors format");
		}
		Matcher shard = SHARD.matcher(weights.getFirst());
		if (shard.matches() && weights.size() < Integer.parseInt(shard.group(1))) {
			return Optional.of("some shards of its weights");
		}
		return REQUIRED.stream().filter((name) -> !names.contains(name)).findFirst();
	}

}
