package dev.formwork.admin;

import java.util.ArrayList;
import java.util.List;

import dev.formwork.cfg.CfgMatcher;
import dev.formwork.cfg.syntax.GrammarException;
import dev.formwork.constraint.CompiledSchema;
import dev.formwork.constraint.DecodingListener.Origin;
import dev.formwork.constraint.Place;
import dev.formwork.generation.MaskProbe;
import dev.formwork.generation.Message;
import dev.formwork.generation.SequenceTrace;
import dev.formwork.generation.SequenceTrace.Progress;
import dev.formwork.generation.SequenceTrace.Token;
import dev.formwork.grammar.Matcher;
import dev.formwork.grammar.OpenContainer;
import dev.formwork.text.Utf8Decoder;
import dev.formwork.text.Vocabulary;
import org.jspecify.annotations.Nullable;

/** Turns the trace of one sequence into a {@link ChoiceDetail}. */
final class ChoiceReader {

	private static final int SHOWN_TOKENS = 4096;

	private static final int SHOWN_PROBES = 400;

	private static final int SHOWN_CONTAINERS = 12;

	private static final int SHOWN_KEYS = 20;

	private static final int SHOWN_SUBSCHEMAS = 4;

	private static final int LONGEST_SUBSCHEMA = 2000;

	private final Vocabulary vocabulary;

	private final boolean showText;

	ChoiceReader(Vocabulary vocabulary, boolean showText) {
		this.vocabulary = vocabulary;
		this.showText = showText;
	}

	ChoiceDetail read(SequenceTrace sequence, List<Message> messages, List<Diagnosis> diagnoses) {
		SequenceTrace.Result result = sequence.result();
		Progress progress = sequence.progress();
		List<Token> all = progress.tail(progress.length());
		int omitted = this.showText ? Math.max(0, all.size() - SHOWN_TOKENS) : all.size();
		return new ChoiceDetail(sequence.choice(), sequence.attempt(), sequence.promptRead(), sequence.cachedTokens(),
				all.size(), count(all, Origin.FORCED), count(all, Origin.CLOSING),
				(int) all.stream().filter(Token::drafted).count(), (result != null) ? result.reason() : null,
				(result != null) ? DocumentFields.of(result.documents().get(), messages, this.showText) : null, omitted,
				runs(all.subList(omitted, all.size())), position(progress), step(sequence.lastProbe()),
				step(sequence.lastConflict()), removals(all), diagnoses);
	}

	private static int count(List<Token> tokens, Origin origin) {
		return (int) tokens.stream().filter((token) -> token.origin() == origin).count();
	}

	private List<ChoiceDetail.Run> runs(List<Token> tokens) {
		List<ChoiceDetail.Run> runs = new ArrayList<>();
		Utf8Decoder decoder = new Utf8Decoder();
		StringBuilder text = new StringBuilder();
		for (int i = 0; i < tokens.size(); i++) {
			Token token = tokens.get(i);
			text.append(decoder.append(this.vocabulary.bytes(token.id())));
			if (!text.isEmpty() && (i + 1 == tokens.size() || tokens.get(i + 1).origin() != token.origin()
					|| tokens.get(i + 1).drafted() != token.drafted())) {
				runs.add(new ChoiceDetail.Run(Wording.code(token.origin()), token.drafted(), text.toString()));
				text.setLength(0);
			}
		}
		return runs;
	}

	private static List<ChoiceDetail.Removal> removals(List<Token> tokens) {
		List<ChoiceDetail.Removal> removals = new ArrayList<>();
		for (int i = tokens.size() - 1; i >= 0 && removals.size() < SHOWN_PROBES; i--) {
			if (!Float.isNaN(tokens.get(i).removed())) {
				removals.add(new ChoiceDetail.Removal(i + 1, tokens.get(i).removed()));
			}
		}
		return removals.reversed();
	}

	private static ChoiceDetail.@Nullable DocumentPosition position(Progress progress) {
		try {
			return position(progress.place(), progress.schema());
		}
		catch (GrammarException tooCostlyToFollow) {
			return null;
		}
	}

	private static ChoiceDetail.@Nullable DocumentPosition position(@Nullable Place place,
			@Nullable CompiledSchema schema) {
		int allowed = (place != null) ? place.allowedTokens() : 0;
		if (place == null || allowed == 0) {
			return null;
		}
		Matcher matcher = place.matcher().orElse(null);
		List<ChoiceDetail.RuleText> rules = place.grammarMatcher().map(ChoiceReader::openRules).orElse(List.of());
		if (matcher == null || schema == null) {
			return new ChoiceDetail.DocumentPosition(null, Wording.clip(place.expected(), LONGEST_SUBSCHEMA), allowed,
					List.of(), List.of(), rules);
		}
		List<OpenContainer> open = matcher.openContainers();
		return new ChoiceDetail.DocumentPosition(Wording.clip(matcher.pointer()), Wording.clip(place.expected()),
				allowed,
				open.stream().skip(Math.max(0, open.size() - SHOWN_CONTAINERS)).map(ChoiceReader::container).toList(),
				matcher.schemaPointers()
					.stream()
					.limit(SHOWN_SUBSCHEMAS)
					.map((pointer) -> new ChoiceDetail.SubschemaText(Wording.clip(pointer),
							Wording.clip(Wording.indented(schema.document().source().at(pointer)), LONGEST_SUBSCHEMA)))
					.toList(),
				rules);
	}

	private static List<ChoiceDetail.RuleText> openRules(CfgMatcher matcher) {
		return matcher.openRules(SHOWN_SUBSCHEMAS)
			.stream()
			.map((rule) -> new ChoiceDetail.RuleText(Wording.clip(rule),
					Wording.clip(matcher.grammar().definitionOf(rule), LONGEST_SUBSCHEMA)))
			.toList();
	}

	private static ChoiceDetail.ContainerDetail container(OpenContainer open) {
		List<String> keys = new ArrayList<>(open.missingKeys().stream().limit(SHOWN_KEYS).map(Wording::clip).toList());
		if (open.missingKeys().size() > SHOWN_KEYS) {
			keys.add("…");
		}
		return new ChoiceDetail.ContainerDetail(Wording.clip(open.pointer()), open.isArray() ? "array" : "object",
				open.count(), keys);
	}

	private ChoiceDetail.@Nullable ProbedStep step(@Nullable MaskProbe probe) {
		return (probe == null || !this.showText) ? null : new ChoiceDetail.ProbedStep(probe.position() + 1,
				probe.removed(), candidates(probe.wanted()), candidates(probe.permitted()));
	}

	private List<ChoiceDetail.ShownCandidate> candidates(List<MaskProbe.Candidate> candidates) {
		return candidates.stream()
			.map((one) -> new ChoiceDetail.ShownCandidate(spell(one.token()), one.probability(), one.allowed()))
			.toList();
	}

	private String spell(int token) {
		if (this.vocabulary.isText(token)) {
			return Wording.token(this.vocabulary.bytes(token));
		}
		return this.vocabulary.isEnd(token) ? "⟨end⟩" : "⟨control-" + token + "⟩";
	}

}
