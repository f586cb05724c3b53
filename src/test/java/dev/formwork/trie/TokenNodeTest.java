package dev.formwork.trie;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class TokenNodeTest {

	private static final List<String> TOKENS = List.of("", "a", "a\",", "bc\",", "bc\"x", "a", "bc\"", "é");

	private static final TokenNode ROOT = TokenNode.trieOf(TOKENS.size(),
			(token) -> TOKENS.get(token).getBytes(StandardCharsets.UTF_8));

	private static TokenNode at(String prefix) {
		TokenNode node = ROOT;
		for (byte b : prefix.getBytes(StandardCharsets.UTF_8)) {
			node = node.child(b & 0xFF);
		}
		return node;
	}

	private static List<Integer> tokensOf(TokenNode node) {
		List<Integer> tokens = new ArrayList<>();
		node.forEachToken(tokens::add);
		return tokens;
	}

	@Test
	void aNodeHoldsTheTokensWithItsPrefixInTheOrderOfTheirBytes() {
		assertThat(tokensOf(ROOT)).containsExactly(1, 5, 2, 6, 3, 4, 7);
		assertThat(tokensOf(at("bc"))).containsExactly(6, 3, 4);
		assertThat(at("bc").hasOwnTokens()).isFalse();
		assertThat(at("a").ownEnd - at("a").from).isEqualTo(2);
		assertThat(ROOT.child('c')).isNull();
	}

	@Test
	void aNodeKnowsTheBytesBelowIt() {
		assertThat(at("b").mayContain('x')).isTrue();
		assertThat(at("a").mayContain('x')).isFalse();
		assertThat(at("a").mayContain('"')).isTrue();
		assertThat(at("b").height).isEqualTo(4);
		assertThat(ROOT.child(0xC3).leadBytes & TokenNode.MALFORMED).isZero();
		assertThat(at("é").leadBytes & TokenNode.MALFORMED).isNotZero();
	}

	@Test
	void aMergedNodeJoinsEqualRemaindersAndDropsFilteredOnes() {
		List<TokenNode> afterQuotes = List.of(at("a\""), at("bc\""));
		TokenNode merged = TokenNode.merge(afterQuotes, (b) -> b == ',', true);
		assertThat(merged.edges().labels).containsExactly(',');
		assertThat(tokensOf(merged)).containsExactly(6, 2, 3);
		assertThat(tokensOf(TokenNode.merge(afterQuotes, (_) -> true, false))).containsExactly(2, 3, 4);
	}

	/** Only the first two bytes of a character have ranges that depend on each other. */
	@Test
	void twoBytesAreWellFormedExactlyIfSomeCharacterStartsWithThem() {
		Set<Integer> openings = new HashSet<>();
		for (int c = 0x80; c <= Character.MAX_CODE_POINT; c++) {
			byte[] bytes = Character.toString(c).getBytes(StandardCharsets.UTF_8);
			if (Character.getType(c) != Character.SURROGATE) {
				openings.add((bytes[0] & 0xFF) << 8 | (bytes[1] & 0xFF));
			}
		}
		Set<Integer> wellFormed = new HashSet<>();
		for (int pair = 0x8000; pair <= 0xFFFF; pair++) {
			if (Utf8Suffix.start(new byte[] { (byte) (pair >> 8), (byte) pair }) == 0) {
				wellFormed.add(pair);
			}
		}
		assertThat(wellFormed).isEqualTo(openings);
		assertThat(Utf8Suffix.start(HexFormat.of().parseHex("f09f9880" + "80" + "61" + "e99baa"))).isEqualTo(5);
	}

}
