// The FMM's interaction lists, which one warp writes and another reads. Each is a linked list of 128-byte
// chunks from one pool. Where a chunk lies depends on timing; what a list holds, and in which order, does
// not.
#pragma once

#include <cstddef>

#include "sim/gravity/periodic/images.hpp"
#include "sim/tree/warp_walk.hpp"

namespace starling::sim::detail {

/// The first 31 words of a chunk are nodes, padded with `no_node`. The last is the next chunk.
inline constexpr Index nodes_per_chunk = warp_size - 1;
inline constexpr Index end_of_list = no_node;

struct ListPool {
  Index* words;
  Image* images;        ///< Per chunk: the image of the box that its nodes are in. Null in open space.
  Index* chunks_taken;  ///< May exceed the capacity, which shows that lists were cut short.
  Index capacity;

  [[nodiscard]] STARLING_INLINE Index image_of(Index chunk) const {
    return images != nullptr ? images[chunk] : home_image;
  }

  /// Returns one node of the chunk to each lane, or `no_node`, and advances `chunk` to the next.
  template <class Context>
  STARLING_DEVICE Index read(const Context& context, Index& chunk) const {
    const Index word = words[std::size_t{chunk} * warp_size + context.lane()];
    chunk = simt::shuffle(context, word, nodes_per_chunk);
    return context.lane() < nodes_per_chunk ? word : no_node;
  }
};

/// A warp's supply of chunks. It takes several at a time, so that it seldom waits for the shared counter.
class ChunkSupply {
 public:
  static constexpr Index batch = 8;

  template <class Context>
  STARLING_DEVICE Index take(const Context& context, const ListPool& pool) {
    if (next_ % batch == 0) {
      next_ = context.lane() == 0 ? simt::atomic_add(pool.chunks_taken, batch) : 0;
      next_ = simt::shuffle(context, next_, 0);
    }
    return next_++;
  }

 private:
  Index next_ = 0;
};

class ListWriter {
 public:
  static constexpr Index shared_words = 2 * warp_size;

  STARLING_DEVICE explicit ListWriter(Index* shared) : pending_{shared} {}

  template <class Context>
  STARLING_DEVICE void add_if(const Context& context, bool wanted, Index node) {
    pending_.push_if(context, wanted, node);
  }

  /// Must follow each `add_if`. Writes the full chunks, or at the end of an image all that is left.
  template <class Context>
  STARLING_DEVICE void flush(const Context& context, const ListPool& pool, ChunkSupply& supply, Index image,
                             bool is_end) {
    while (pending_.size >= (is_end ? 1 : nodes_per_chunk)) {
      const Index node = pending_.pop(context, nodes_per_chunk);
      const Index chunk = supply.take(context, pool);
      if (chunk >= pool.capacity) continue;
      pool.words[std::size_t{chunk} * warp_size + context.lane()] =
          context.lane() < nodes_per_chunk ? node : head_;
      if (pool.images != nullptr && context.lane() == 0) pool.images[chunk] = static_cast<Image>(image);
      head_ = chunk;
    }
  }

  [[nodiscard]] STARLING_DEVICE Index head() const { return head_; }

 private:
  WarpStack pending_;
  Index head_ = end_of_list;
};

}  // namespace starling::sim::detail
