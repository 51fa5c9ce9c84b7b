#include "sim/units/quantity.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace starling::tests {
namespace {

double in_galactic_units(const char* text) {
  return sim::parse_quantity(text).value_or(sim::Quantity{NAN}).in({});
}

TEST(Quantity, IsConvertedHoweverItsUnitIsSpelled) {
  EXPECT_EQ(in_galactic_units("0.5 kpc"), 0.5);
  EXPECT_EQ(in_galactic_units("1_000"), 1000);
  EXPECT_DOUBLE_EQ(in_galactic_units("500PC"), 0.5);
  EXPECT_DOUBLE_EQ(in_galactic_units("2e10 Msun"), 2);
  EXPECT_DOUBLE_EQ(in_galactic_units("10^12 Msun"), 100);
  EXPECT_DOUBLE_EQ(in_galactic_units("-10^2 pc"), -0.1);
  EXPECT_NEAR(in_galactic_units("2 Gyr"), 2 / 0.977792, 1e-5);
  for (const char* speed : {"3 km/s", "3000 m s^-1", "3e5 cm s-1"})
    EXPECT_DOUBLE_EQ(in_galactic_units(speed), 3);
  EXPECT_NEAR(in_galactic_units("1 Msun/pc^3"), 0.1, 1e-12);
  EXPECT_DOUBLE_EQ(in_galactic_units("4 (km/s)**2"), 4);
}

TEST(Quantity, IsRefusedWhereItCouldBeMisread) {
  for (const char* text : {"", "kpc", "1 furlong", "1 500 pc", "1,5 kpc", "1 km/", "1 (km/s", "1 kpc^99",
                           "1 km^", "10 ^3 kpc", "2*10^3 kpc", "50 Mpc/h"}) {
    EXPECT_FALSE(sim::parse_quantity(text)) << text;
  }
}

}  // namespace
}  // namespace starling::tests
