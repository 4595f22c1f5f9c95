#![no_std]
#![no_main]
#[derive(Clone, Copy)]
enum Colour { Red, Green }
#[allow(dead_code)]
struct Point { x: i32, y: i16, colour: Colour }
enum Shape { Dot, Circle(u32), Rect { w: u8, h: u8 } }
static mut TOTAL: u32 = 7;
static NAME: &str = "hello";
fn area(shape: &Shape) -> u32 {
    let result = match shape {
        Shape::Dot => 0,
        Shape::Circle(r) => 3 * r * r,
        Shape::Rect { w, h } => *w as u32 * *h as u32,
    };
    result
}
impl Point {
    fn sum(&self) -> i32 {
        self.x + self.y as i32
    }
}
#[unsafe(no_mangle)]
extern "C" fn main() -> core::ffi::c_int {
    let p = Point { x: 3, y: -4, colour: Colour::Green };
    let shapes = [Shape::Dot, Shape::Circle(2), Shape::Rect { w: 3, h: 5 }];
    let pair = (1u8, true, 'é');
    let text = "abc";
    let numbers = [1u16, 2, 3];
    let slice = &numbers[1..];
    let maybe: Option<u32> = Some(5);
    let none: Option<&Point> = None;
    let mut total = 0;
    for shape in &shapes {
        total += area(shape);
    }
    unsafe { TOTAL += total; }
    let s = p.sum();
    core::hint::black_box((&pair, text, slice, maybe, none, NAME, Colour::Red));
    total as i32 + s
}
#[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
