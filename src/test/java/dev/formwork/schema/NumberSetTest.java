package dev.formwork.schema;

import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class NumberSetTest {

	@ParameterizedTest
	@CsvSource({ "1, 1", "5, 5", "10, 5", "3, 2", "0.5, 1", "0.25, 0.5" })
	void aShapeAnswersAsItDoesWithAPlainSet(BigDecimal spacing, BigDecimal step) {
		Random random = new Random(1);
		NumberShape multiples = NumberShape.multiplesOf(step, true);
		NumberSet set = NumberSet.EMPTY;
		Set<BigDecimal> plain = new HashSet<>();
		for (int i = 0; i < 300; i++) {
			BigDecimal number = JsonValues.number(spacing.multiply(BigDecimal.valueOf(random.nextInt(-40, 60))));
			set = set.with(number);
			plain.add(number);
			assertThat(set).isEqualTo(plain).hasSameHashCodeAs(plain);
			NumberShape quick = multiples.and(NumberShape.except(set));
			NumberShape slow = multiples.and(NumberShape.except(plain));
			assertThat(quick.mirrored()).isEqualTo(slow.mirrored()).hasSameHashCodeAs(slow.mirrored());
			assertThat(quick.decimalsNeeded()).isEqualTo(slow.decimalsNeeded());
			assertThat(quick.wholeDigitsMentioned()).isEqualTo(slow.wholeDigitsMentioned());
			BigDecimal from = number.abs();
			assertThat(quick.least(from, null, 1)).isEqualByComparingTo(slow.least(from, null, 1));
			assertThat(quick.mirrored().least(from, null, 0))
				.isEqualByComparingTo(slow.mirrored().least(from, null, 0));
		}
	}

}
