#include "sim/ranks/communicator.hpp"

#include <utility>

#include "sim/ranks/ranks.hpp"

namespace starling::sim::detail {

Communicator::Communicator(Ranks& ranks)
    : transport_(ranks.size() > 1 ? &ranks : nullptr), rank_(ranks.rank()), size_(ranks.size()) {}

double Communicator::share_of_host() const {
  return is_alone() ? 1 : static_cast<double>(transport_->ranks_on_host()) / size_;
}

Slices Communicator::even_slices(std::uint64_t total) const {
  Slices slices{{}, rank_};
  for (unsigned rank = 0; rank <= size_; ++rank)
    slices.bounds.push_back(total / size_ * rank + total % size_ * rank / size_);
  return slices;
}

Slices Communicator::slices_with(std::uint64_t own_size) const {
  Slices slices{{0}, rank_};
  for (const std::uint64_t size : gather(own_size)) slices.bounds.push_back(slices.bounds.back() + size);
  return slices;
}

std::string Communicator::first_text(const std::string& own) const {
  const std::vector<std::size_t> sizes = gather(own.size());
  const auto first = std::ranges::find_if(sizes, [](std::size_t size) { return size > 0; });
  if (first == sizes.end()) return {};
  const auto teller = static_cast<unsigned>(first - sizes.begin());
  std::string text = own;
  text.resize(*first);
  pass_on(text, teller, {0, size_});
  return text;
}

void Communicator::abandon_for_current_fault() const {
  if (is_alone()) return;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    transport_->abandon("out of memory");
  } catch (const std::exception& fault) {
    transport_->abandon(fault.what());
  }
}

void Communicator::exchange(std::span<const std::byte> values, const std::vector<std::size_t>& sent,
                            std::span<std::byte> arrivals, const std::vector<std::size_t>& received,
                            std::size_t bytes_each) const {
  if (is_alone()) {
    std::ranges::copy(values, arrivals.begin());
    return;
  }
  const auto take = [&](auto& rest, std::size_t count) {
    return std::exchange(rest, rest.subspan(count * bytes_each)).first(count * bytes_each);
  };
  Round round(size_);
  for (unsigned other = 0; other < size_; ++other) {
    round.outgoing[other] = sent.empty() ? values : take(values, sent[other]);
    round.incoming[other] = take(arrivals, received[other]);
  }
  transport_->exchange(round);
}

void Communicator::send(std::span<std::byte> value, unsigned from, Stretch to) const {
  if (is_alone()) return;
  Round round(size_);
  for (std::uint64_t other = to.first; rank_ == from && other < to.end; ++other)
    round.outgoing[other] = value;
  if (to.holds(rank_)) round.incoming[from] = value;
  round.outgoing[rank_] = round.incoming[rank_] = {};
  transport_->exchange(round);
}

}  // namespace starling::sim::detail
