//! Sorts and formats with `core`: `corewright run -t ember examples/rust/planets.rs`
#![no_std]
#![no_main]

use core::cmp::Reverse;
use corewright::println;

#[derive(Debug)]
struct Planet {
    name: &'static str,
    radius_km: u32,
    days_in_year: f32,
}

const fn planet(name: &'static str, radius_km: u32, days_in_year: f32) -> Planet {
    Planet { name, radius_km, days_in_year }
}

fn report(planets: &mut [Planet]) {
    planets.sort_unstable_by_key(|planet| Reverse(planet.radius_km));
    for Planet { name, radius_km, days_in_year } in planets.iter() {
        println!("{name:<8}{radius_km:>6} km{:>8.2} years", days_in_year / 365.25);
    }
    println!("first by name: {:?}", planets.iter().min_by_key(|planet| planet.name));
}

#[unsafe(no_mangle)]
extern "C" fn main() -> core::ffi::c_int {
    let mut planets = [
        planet("Mercury", 2440, 88.0),
        planet("Venus", 6052, 224.7),
        planet("Earth", 6371, 365.25),
        planet("Mars", 3390, 687.0),
        planet("Jupiter", 69911, 4332.6),
        planet("Saturn", 58232, 10759.2),
        planet("Uranus", 25362, 30688.5),
        planet("Neptune", 24622, 60182.0),
    ];
    report(&mut planets);
    0
}
