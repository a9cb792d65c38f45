package dev.sluice.sample;

import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;

record Order(@NotNull @Pattern(regexp = "[\\w-]{1,40}") String customer,
		@NotNull @Pattern(regexp = "[\\w-]{1,40}") String sku, @Positive int qty) {
}
