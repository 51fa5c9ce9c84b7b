// The shapes of the GPU's kernels, chosen on an H100 with bench/primitives_bench. No result depends on them.
#pragma once

namespace starling::primitives {

/// Derive from this and override what you want to change.
struct DefaultTuning {
  // Threads per block, a power of two from 64, and the bytes of input that each has in flight.
  static constexpr unsigned threads = 256;
  static constexpr unsigned reduce_bytes = 128;
  static constexpr unsigned scan_bytes = 128;
  static constexpr unsigned scan_blocks = 4;  ///< Per multiprocessor, which caps the registers.
  static constexpr unsigned compact_bytes = 128;
  static constexpr unsigned compact_blocks = 4;
  static constexpr unsigned most_reduce_shares = 4096;

  /// A tile of select or reduce-by-key asks the cache for the one that lies this far ahead.
  static constexpr unsigned prefetch_bytes = 2U << 20U;

  // The radix sort. It needs a thread for each digit.
  static constexpr unsigned radix_bits = 8;
  static constexpr unsigned radix_threads = 256;
  static constexpr unsigned radix_bytes = 144;
  static constexpr unsigned radix_blocks = 2;
  static constexpr unsigned radix_look_back = 2;  ///< Earlier tiles read at once.
  /// Up to here, smaller tiles fill more of the card.
  static constexpr unsigned short_radix_limit = 1U << 19U;

  // The sample sort: the shape of its dealing kernel, then powers of two.
  static constexpr unsigned deal_threads = 512;
  static constexpr unsigned deal_items = 8;
  static constexpr unsigned deal_blocks = 2;
  static constexpr unsigned sample_gap_bits = 6;     ///< Items per sample.
  static constexpr unsigned bucket_sample_bits = 4;  ///< Samples per bucket.
  static constexpr unsigned window_bits = 10;        ///< Buckets that a block tells apart at once.

  static constexpr unsigned counting_sort_bits = 12;  ///< Items that are sorted by comparing all pairs.
};

}  // namespace starling::primitives
