// The standard test problems of gas dynamics. Their number of particles is the nearest that fills the space
// evenly. Those in a periodic box come with a function that gives its sides.
#pragma once

#include "sim/generate/models.hpp"

namespace starling::sim {

Vector3d unit_cube(const ModelRequest& request);
Vector3d unit_slab(const ModelRequest& request);
Vector3d unit_tube(const ModelRequest& request);
Vector3d sod_tube(const ModelRequest& request);

/// Density 1 and sound speed 1, at rest in the unit cube.
Particles generate_still_gas(const ModelRequest& request);

/// One wavelength in the unit tube, running towards +x at speed 1 through density 1.
Particles generate_sound_wave(const ModelRequest& request);

/// (rho, P) = (1, 1) from x = 0 to 1, and (0.125, 0.1) from there to 2 (Sod 1978).
Particles generate_sod(const ModelRequest& request);

/// The Sedov-Taylor blast: energy 1 within three particle spacings of the middle of the unit cube, in gas of
/// density 1 and pressure 1e-6.
Particles generate_sedov(const ModelRequest& request);

/// A ball of radius 1, density 1 and pressure 1e-6 that falls inwards at speed 1 (Noh 1987).
Particles generate_noh(const ModelRequest& request);

/// A steady vortex about the middle of the unit slab (Gresho & Chan 1990).
Particles generate_gresho(const ModelRequest& request);
double gresho_speed(double radius);
double gresho_pressure(double radius);

/// Two smooth shear layers in the unit slab (McNally, Lyra & Passy 2012).
Particles generate_kelvin_helmholtz(const ModelRequest& request);

/// The same flow, with a lattice that is squeezed and stretched along y so that all masses are equal.
Particles generate_even_kelvin_helmholtz(const ModelRequest& request);

/// A square of side 1/2 and density 4 in the unit slab, at rest and in balance with the gas of density 1
/// around it (Saitoh & Makino 2013).
Particles generate_square(const ModelRequest& request);

/// A rigidly rotating ball of mass 1 and radius 1, whose density goes as 1 + cos(2 phi) / 2 (Boss &
/// Bodenheimer 1979).
Particles generate_cloud(const ModelRequest& request);

/// A star of mass 1, a planet at radius 1, and a light disc of gas from radius 0.4 to 2.5, whose scale height
/// is the sound speed over the Keplerian angular velocity.
Particles generate_planet_disc(const ModelRequest& request);

/// Any such disc. Its stars and then its planets follow the gas, as sinks.
Particles generate_gas_disc(const ModelRequest& request);

}  // namespace starling::sim
