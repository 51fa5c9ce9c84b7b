// The shapes of the GPU's kernels, chosen on an H100 with bench/primitives_bench. No result depends on them.
#pragma once

namespace starling::primitives {

/// Derive from this and override what you want to change.
struct DefaultTuning {
  // Threads per block (a power of two, at least 64), and the bytes of input that each thread loads at once.
  static constexpr unsigned threads = 256;
  static constexpr unsigned reduce_bytes = 128;
  static constexpr unsigned scan_bytes = 128;
  static constexpr unsigned scan_blocks = 4;  ///< Per multiprocessor, which caps the registers.
  static constexpr unsigned compact_bytes = 128;
  static constexpr unsigned compact_blocks = 6;
  static constexpr unsigned most_reduce_shares = 4096;

  /// In select and reduce-by-key, each tile prefetches the input that lies this far ahead.
  static constexpr unsigned prefetch_bytes = 2U << 20U;

  // The radix sort. It needs a thread for each digit.
  static constexpr unsigned radix_bits = 8;
  static constexpr unsigned radix_threads = 256;
  static constexpr unsigned radix_bytes = 144;
  static constexpr unsigned radix_blocks = 2;
  static constexpr unsigned radix_look_back = 2;  ///< Earlier tiles that the look-back reads at once.
  /// Sorts of up to this many items use smaller tiles, so that they occupy more of the GPU.
  static constexpr unsigned short_radix_limit = 1U << 19U;

  // The sample sort: the shape of the kernel that distributes items to buckets, then sizes as log2.
  static constexpr unsigned deal_threads = 512;
  static constexpr unsigned deal_items = 8;
  static constexpr unsigned deal_blocks = 2;
  static constexpr unsigned sample_gap_bits = 6;     ///< Items per sample.
  static constexpr unsigned bucket_sample_bits = 4;  ///< Samples per bucket.
  static constexpr unsigned window_bits = 10;        ///< Buckets that a block tells apart at once.

  static constexpr unsigned counting_sort_bits = 12;  ///< log2 of the most items in the all-pairs base case.
};

}  // namespace starling::primitives
