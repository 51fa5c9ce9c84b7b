#include "sim/measure/parts/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "primitives/executor/cpu_executor.hpp"
#include "sim/gravity/external/fields.hpp"
#include "sim/measure/parts/binding.hpp"
#include "sim/measure/parts/part_kernels_on.hpp"
#include "sim/particles/types.hpp"

namespace starling::sim::detail {
namespace {

constexpr std::array lagrangian_shares{0.1, 0.25, 0.5, 0.75, 0.9};

struct MeasuredPart {
  Index number;
  std::uint64_t count;
  double mass = 0;
  std::array<double, lagrangian_shares.size()> radii{};
  double bound_share = 1;
  // These are of the clump about its centre. The half-mass radius of one that is stripped lies in its tails.
  double reach = 0;
  double in_reach = 0;  ///< How many particles.
  double speed = 0;     ///< The dispersion.
  Vector3d spin{};      ///< The mean of r x v, over the reach.
  double bar_amplitude = NAN;
  double bar_radius = NAN;
  double pattern_speed = NAN;

  [[nodiscard]] std::size_t type() const { return number % particle_types; }
  [[nodiscard]] double half_mass_radius() const { return radii[2]; }
  [[nodiscard]] double heart() const { return std::min(half_mass_radius(), reach / 2); }
};

double radius_holding(double wanted, std::span<const double> shares) {
  Index shell = 0;
  for (; shell + 1 < Shells::count && wanted > shares[shell]; ++shell) wanted -= shares[shell];
  return shell == 0 ? 0
                    : std::lerp(Shells::inner_radius(shell), Shells::inner_radius(shell + 1),
                                wanted / shares[shell]);
}

/// The first radius by which the number inside has nearly ceased to grow faster than along a line.
double reach_of_clump(std::span<const PartMember> sample, const Vector3d& middle, const PeriodicBox& box) {
  std::vector<double> distances;
  distances.reserve(sample.size());
  for (const PartMember& member : sample) distances.push_back(length(box.nearest(member.position - middle)));
  std::ranges::sort(distances);
  std::size_t inside = std::min<std::size_t>(20, distances.size() - 1);
  // It grows while twice the radius holds over 2.5 times as many particles.
  while (5 * inside / 2 < distances.size() && distances[5 * inside / 2] < 2 * distances[inside]) ++inside;
  return 2 * distances[inside] + Shells::inner_radius(1);
}

void centre_on_clump(std::span<const PartMember> sample, const PeriodicBox& box, PartFrame& frame) {
  for (int round = 0; round < 3; ++round) {
    Vector3d sum{};
    double count = 0;
    for (const PartMember& member : sample) {
      const Vector3d offset = box.nearest(member.position - frame.centre);
      if (dot(offset, offset) > frame.radius * frame.radius) continue;
      sum += offset;
      ++count;
    }
    frame.centre = box.wrapped(frame.centre + 1 / std::max(count, 1.0) * sum);
  }
}

/// One measurement, pass by pass. All parts go through each together.
class Survey {
 public:
  Survey(PartKernels& kernels, const ParticleView& view) : kernels_(kernels), view_(view) {
    const std::vector<PartCensus> census = kernels.take_census(view);
    if (census.back().count > 0)
      throw std::runtime_error(
          fmt::format("at most {} components can be measured", most_measured_components));
    for (Index number = 0; number < most_parts; ++number) {
      const auto [count, mass] = census[number];
      if (count == 0) continue;
      constexpr double samples = 512;
      const auto size = static_cast<double>(count);
      frames_.resize(number + 1);
      frames_.back() = {rows(), true, 1 / (mass > 0 ? mass : size), mass > 0, samples / size};
      parts_.push_back({number, count, mass});
    }
  }

  [[nodiscard]] const std::vector<MeasuredPart>& parts() const { return parts_; }
  [[nodiscard]] const PartFrame& frame_of(const MeasuredPart& part) const { return frames_[part.number]; }

  [[nodiscard]] std::vector<PartMember> sinks() const {
    std::vector<PartFrame> frames = frames_;
    std::uint64_t count = 0;
    for (const MeasuredPart& part : parts_) {
      const bool is_sink = part.type() == index_of(ParticleType::sink);
      frames[part.number] = {.is_wanted = is_sink, .chance = 1};
      count += is_sink ? part.count : 0;
    }
    return count > 0 ? kernels_.sample(view_, frames,
                                       static_cast<Index>(std::min<std::uint64_t>(count, most_particles)))
                     : std::vector<PartMember>{};
  }

  /// Shrinking spheres (Power et al. 2003, MNRAS 338, 14). They begin about the clump where a sample is
  /// densest, so that long tails do not lead them astray.
  void find_centres() {
    const std::vector<PartMember> sample = kernels_.sample(view_, frames_, 1024 * rows());
    const std::vector<float> room = kernels_.find_neighbour_distances(sample, view_.box);
    for (const MeasuredPart& part : parts_) {
      PartFrame& frame = frames_[part.number];
      const auto own = std::ranges::equal_range(sample, frame.row, {}, &PartMember::row);
      frame.radius = 1;
      if (own.empty()) continue;
      const auto first = room.begin() + (own.begin() - sample.begin());
      const PartMember& densest = own[std::min_element(first, first + std::ssize(own)) - first];
      frame.centre = densest.position;
      frame.velocity = densest.velocity;
      frame.radius = first[&densest - &own[0]];
      centre_on_clump(own, view_.box, frame);
      frame.radius = reach_of_clump(own, frame.centre, view_.box);
      centre_on_clump(own, view_.box, frame);
    }
    settle_spheres();
    for (const MeasuredPart& part : parts_) frames_[part.number].is_wanted = true;
    for (int round = 0; round < 2; ++round) {
      for (PartFrame& frame : frames_) frame.radius *= 0.3;
      for_each_sphere([&](MeasuredPart& /*part*/, PartFrame& frame, const SphereSums& sums) {
        // Smaller spheres would only add noise.
        if (sums.count >= 100 && sums.share > 0)
          frame.centre = view_.box.wrapped(frame.centre + frame.radius / sums.share * sums.offset);
        if (sums.count >= 1000 && sums.share > 0 && round == 0)
          frame.velocity += 1 / sums.share * sums.velocity;
      });
    }
  }

  void find_radii() {
    shares_ = add_up(PartPass::shells);
    for_each_row(shares_, [](MeasuredPart& part, PartFrame& /*frame*/, Row shares) {
      std::ranges::transform(lagrangian_shares, part.radii.begin(),
                             [&](double share) { return radius_holding(share, shares); });
    });
  }

  /// Only the parts that rotate stay wanted.
  void find_planes() {
    for (const MeasuredPart& part : parts_) {
      PartFrame& frame = frames_[part.number];
      // A part rotates if its mean spin exceeds 4% of its dispersion, plus twice the sampling noise.
      frame.is_wanted = part.count >= 200 &&
                        length(part.spin) > (0.04 + 2 / std::sqrt(part.in_reach)) * part.speed &&
                        part.half_mass_radius() > 0;
      if (!frame.is_wanted) continue;
      const Vector3d axis = 1 / length(part.spin) * part.spin;
      const Vector3d across = cross(axis, std::abs(axis.x) < 0.5 ? Vector3d{1, 0, 0} : Vector3d{0, 1, 0});
      frame.plane[0] = 1 / length(across) * across;
      frame.plane[1] = cross(axis, frame.plane[0]);
      frame.radius = 1.5 * std::min(part.half_mass_radius(), 2 * part.reach);
    }
  }

  void find_bars() {
    if (std::ranges::none_of(frames_, &PartFrame::is_wanted)) return;
    for_each_row(add_up(PartPass::annuli), [](MeasuredPart& part, PartFrame& frame, Row sums) {
      double surest = -infinity;
      for (std::size_t k = 0; k < annuli; ++k) {
        const double amplitude = std::hypot(sums[3 * k + 1], sums[3 * k + 2]) / sums[3 * k];
        // Otherwise the noise of the emptiest annulus would pass for the bar.
        const double at_least = amplitude - 2 / std::sqrt(sums[3 * k] * static_cast<double>(part.count));
        if (!(at_least > surest)) continue;
        surest = at_least;
        part.bar_amplitude = amplitude;
        part.bar_radius = (static_cast<double>(k) + 0.5) / annuli * frame.radius;
      }
      frame.is_wanted = !std::isnan(part.bar_radius);
      frame.radius = part.bar_radius;
    });
    for_each_row(add_up(PartPass::pattern), [](MeasuredPart& part, PartFrame& frame, Row sums) {
      part.pattern_speed = (sums[0] * sums[3] - sums[1] * sums[2]) /
                           (2 * (sums[0] * sums[0] + sums[1] * sums[1]) * frame.radius);
    });
  }

  /// Drops the particles that the rest cannot hold, until few more go.
  void unbind(const Settings& settings, double time) {
    const Settings internal = view_.units.convert(settings);
    ExternalFields moving(settings.external, settings.gravity.constant);
    std::vector<std::vector<double>> external;
    for (const MeasuredPart& part : parts_) {
      frames_[part.number].is_wanted = part.mass > 0;
      external.push_back(external_depths(moving.at(time), view_.units, frame_of(part).centre, part.heart()));
    }
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      shares_ = add_up(PartPass::bound, depths(internal.gravity, external));
      for_each_row(shares_, [&](MeasuredPart& part, PartFrame& /*frame*/, Row shares) {
        const double before =
            std::exchange(part.bound_share, std::min(std::reduce(shares.begin(), shares.end()), 1.0));
        has_changed |= part.bound_share < 0.998 * before;
      });
    }
  }

 private:
  using Row = std::span<const double>;

  [[nodiscard]] Index rows() const { return static_cast<Index>(parts_.size()); }

  [[nodiscard]] std::vector<double> add_up(PartPass pass, std::span<const float> depths = {}) const {
    return kernels_.add_up(pass, view_, frames_, rows(), depths);
  }

  template <class Visit>
  void for_each_row(Row sums, const Visit& visit) {
    const std::size_t width = sums.size() / rows();
    for (MeasuredPart& part : parts_) {
      if (PartFrame& frame = frames_[part.number]; frame.is_wanted)
        visit(part, frame, sums.subspan(frame.row * width, width));
    }
  }

  template <class Visit>
  void for_each_sphere(const Visit& visit) {
    for_each_row(add_up(PartPass::sphere), [&](MeasuredPart& part, PartFrame& frame, Row row) {
      SphereSums sums{};
      std::memcpy(&sums, row.data(), sizeof sums);
      sums.count /= PartTerms<PartPass::sphere>::resolution;
      visit(part, frame, sums);
    });
  }

  /// Moves each to its own centre of mass, until that lies within its noise. One move goes only part of the
  /// way, and two in a row tell how much.
  void settle_spheres() {
    std::vector<Vector3d> last_shifts(rows());
    for (int round = 0; round < 12 && std::ranges::any_of(frames_, &PartFrame::is_wanted); ++round) {
      for_each_sphere([&](MeasuredPart& part, PartFrame& frame, const SphereSums& sums) {
        frame.is_wanted = false;
        if (sums.share == 0) return;
        Vector3d shift = 1 / sums.share * sums.offset;
        const Vector3d drift = 1 / sums.share * sums.velocity;
        part.reach = frame.radius;
        part.in_reach = sums.count;
        part.speed = std::sqrt(std::max(sums.squared_speed / sums.share - dot(drift, drift), 0.0));
        part.spin = 1 / sums.share * sums.spin - cross(shift, drift);
        frame.is_wanted = length(shift) > std::max(0.5 / std::sqrt(sums.count), 0.005);
        const Vector3d last = std::exchange(last_shifts[frame.row], shift);
        if (round % 2 == 1 && last != Vector3d{})
          shift = 1 / (1 - std::clamp(dot(shift, last) / dot(last, last), 0.0, 0.8)) * shift;
        frame.centre = view_.box.wrapped(frame.centre + frame.radius * shift);
        frame.velocity += drift;
      });
    }
  }

  /// Whether the other lies in the part's heart and moves with it.
  [[nodiscard]] bool helps_to_hold(const MeasuredPart& other, const MeasuredPart& part) const {
    return length(view_.box.nearest(frame_of(other).centre - frame_of(part).centre)) <= part.heart() &&
           length(frame_of(other).velocity - frame_of(part).velocity) <= part.speed;
  }

  [[nodiscard]] std::vector<float> depths(const GravitySettings& gravity,
                                          const std::vector<std::vector<double>>& external) const {
    std::vector<float> all(shares_.size());
    const auto deepen = [&](const MeasuredPart& part, const std::vector<double>& more) {
      for (std::size_t shell = 0; shell < more.size(); ++shell)
        all[std::size_t{frame_of(part).row} * Shells::count + shell] += static_cast<float>(more[shell]);
    };
    for (const MeasuredPart& source : parts_) {
      const std::size_t row = frame_of(source).row;
      deepen(source, external[row]);
      if (!gravity.is_mutual()) continue;
      const std::vector<double> own =
          depths_of_shells(Row(shares_).subspan(row * Shells::count, Shells::count),
                           gravity.constant * source.mass, gravity.softening[source.type()]);
      for (const MeasuredPart& part : parts_) {
        if (helps_to_hold(source, part)) deepen(part, own);
      }
    }
    return all;
  }

  PartKernels& kernels_;
  const ParticleView& view_;
  std::vector<MeasuredPart> parts_;
  std::vector<PartFrame> frames_;
  std::vector<double>
      shares_;  ///< In each row's shells: first of all its particles, and then of the bound ones.
};

}  // namespace

std::unique_ptr<PartKernels> make_part_kernels([[maybe_unused]] Device device) {
#if STARLING_HAS_CUDA
  if (device == Device::gpu) return make_gpu_part_kernels();
#endif
  return std::make_unique<PartKernelsOn<primitives::CpuExecutor>>();
}

Tracker::Tables Tracker::headings() {
  return {{.names = {"component", "type", "count", "mass", "bound_mass", "x", "y", "z", "vx", "vy", "vz",
                     "r10", "r25", "r50", "r75", "r90", "bar_amplitude", "bar_radius", "pattern_speed"}},
          {.names = {"id", "mass", "x", "y", "z", "vx", "vy", "vz"}}};
}

Tracker::Tables Tracker::measure(const ParticleView& view, const Settings& settings, double time) const {
  Tables tables = headings();
  Survey survey(*kernels_, view);
  if (survey.parts().empty()) return tables;
  survey.find_centres();
  survey.find_radii();
  survey.find_planes();
  survey.find_bars();
  survey.unbind(settings, time);

  const InternalUnits& units = view.units;
  const auto add_motion = [&](std::vector<double>& row, const Vector3d& position, const Vector3d& velocity) {
    for (const Vector3d& vector : {units.length * position, units.velocity * velocity})
      row.insert(row.end(), {vector.x, vector.y, vector.z});
  };
  for (const MeasuredPart& part : survey.parts()) {
    const std::size_t component = part.number / particle_types;
    std::vector row{static_cast<double>(component), static_cast<double>(part.type()),
                    static_cast<double>(part.count), units.mass * part.mass,
                    units.mass * part.mass * part.bound_share};
    add_motion(row, survey.frame_of(part).centre, survey.frame_of(part).velocity);
    for (const double radius : part.radii) row.push_back(units.length * radius);
    row.insert(row.end(), {part.bar_amplitude, units.length * part.bar_radius,
                           part.pattern_speed / std::abs(units.time())});
    tables.components.rows.push_back(std::move(row));
  }
  for (const PartMember& sink : survey.sinks())
    add_motion(
        tables.sinks.rows.emplace_back(std::vector{static_cast<double>(sink.id), units.mass * sink.mass}),
        sink.position, sink.velocity);
  tables.components.summary = fmt::format("parts of components: {}", tables.components.rows.size());
  tables.sinks.summary = fmt::format("sinks: {}", tables.sinks.rows.size());
  return tables;
}

Tracker::Tables Tracker::measure(const Subject& subject) const {
  const Particles& particles = subject.particles;
  ParticleView view{};
  view.count = static_cast<Index>(particles.size());
  view.units = InternalUnits::suited_to(particles, subject.settings);
  view.box = PeriodicBox::from(view.units.convert(subject.settings).box);
  view.ranks = particles.ranks;
  view.features = view.features.with(Feature::gas, !particles.internal_energy.empty());

  std::vector<primitives::Buffer<std::byte>> arrays;
  const auto upload = [&]<class T>(T*& array, const auto& column, const auto& convert) {
    std::vector<T> values(column.size());
    std::ranges::transform(column, values.begin(),
                           [&](const auto& value) { return static_cast<T>(convert(value)); });
    array = reinterpret_cast<T*>(
        arrays.emplace_back(kernels_->memory(), std::as_bytes(std::span(values))).data());
  };
  const auto in = [](double unit) { return [unit](const auto& value) { return 1 / unit * value; }; };
  upload(view.position, particles.position,
         [&](const Vector3d& place) { return view.box.wrapped(1 / view.units.length * place); });
  upload(view.velocity, particles.velocity, in(view.units.velocity));
  upload(view.mass, particles.mass, in(view.units.mass));
  upload(view.exact_mass, particles.mass, in(view.units.mass));
  upload(view.internal_energy, particles.internal_energy, in(view.units.specific_energy()));
  upload(view.type, particles.type, std::identity{});
  upload(view.id, particles.id, std::identity{});
  if (const auto tags = particles.extra.find("component");
      tags != particles.extra.end() && tags->second.size() == particles.size())
    upload(view.component, tags->second, std::identity{});
  return measure(view, subject.settings, particles.time);
}

}  // namespace starling::sim::detail
