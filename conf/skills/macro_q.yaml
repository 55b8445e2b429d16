# Learn each skill offline by macro-Q, as the paper does.
name: macro_q
