#include "sim/io/text/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "sim/host/words.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::size_t longest_line = 1U << 16U;

}  // namespace

Lines::Lines(const std::filesystem::path& path) : stream_(path, std::ios::binary) {
  if (!stream_) throw std::runtime_error(std::filesystem::exists(path) ? "cannot open it" : "no such file");
  refill();
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF"; buffer_.starts_with(byte_order_mark)) {
    start_ = byte_order_mark.size();
  }
}

void Lines::refill() {
  constexpr std::size_t piece = 4 * longest_line;
  buffer_.erase(0, start_);
  dropped_ += start_;
  start_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + piece);
  stream_.read(&buffer_[kept], piece);
  if (stream_.bad()) throw std::runtime_error("cannot read it");
  buffer_.resize(kept + static_cast<std::size_t>(stream_.gcount()));
}

std::optional<std::string_view> Lines::next() {
  if (stream_ && buffer_.size() - start_ < longest_line + 2) refill();
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  ++number_;
  const std::string_view line(rest.begin(),
                              std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }));
  if (line.size() > longest_line) {
    throw std::runtime_error(
        fmt::format("line {} is longer than the limit of {} bytes", number_, longest_line));
  }
  start_ += std::min(rest.size(), line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1));
  return line;
}

void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  const bool by_blanks = separator == ' ';
  for (std::size_t start = 0; start <= line.size();) {
    std::size_t end = start;
    for (bool in_quotes = false; end < line.size(); ++end) {
      const char c = line[end];
      in_quotes = in_quotes != (c == '"');
      if ((by_blanks ? is_blank(c) : c == separator) && !in_quotes) break;
    }
    if (!by_blanks || end > start) cells.push_back(trim(unquoted(trim(line.substr(start, end - start)))));
    start = end + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

}  // namespace starling::sim::detail
