/** The Java API of Host.jv. */
public class Calls {
  static void expect(Class<?> kind, Runnable... calls) {
    for (int i = 0; i < calls.length; i++) {
      RuntimeException thrown = null;
      try {
        calls[i].run();
      } catch (RuntimeException problem) {
        thrown = problem;
      }
      assert kind.isInstance(thrown) : "call " + i + " threw " + thrown;
    }
  }

  public static void main(String[] arguments) {
    Host c = new Host(4);
    c.set("rows[1][2]", 65535L);
    c.set("small", -32L);
    c.set("total", -1L);
    c.set("gain", -2.5 / 65536);
    c.set("flags.parts[1]", -8L);
    expect(IllegalArgumentException.class, () -> new Host(5), () -> c.get("count"),
        () -> c.get("rows"), () -> c.get("rows[0][3]"), () -> c.get("rows[0]["), () -> c.get(null),
        () -> c.get("rows[99999999999][0]"), () -> c.set("small", 64L), () -> c.set("small", 1.0),
        () -> c.set("flags.on", -1L), () -> c.set("gain", 32768L), () -> c.set("gain", Double.NaN),
        () -> c.get("gain"), () -> c.getBits("rate"), () -> c.setBits("rate", 1L));
    assert c.get("rows[1][2]") == -1 && c.get("small") == 32 && c.get("flags.parts[1]") == -8;
    assert c.getBits("gain") == -3 && c.getReal("total") == 0x1p64 && c.getReal("rate") == 0.1;

    Host.Stream in = new Host.Stream(new long[] {0x7FFF, 3}), out = new Host.Stream();
    expect(IllegalStateException.class, () -> c.process(in, out), c::close);
    for (long first : new long[] {30, 32}) {
      c.open();
      expect(IllegalStateException.class, c::open);
      c.process(in, out);
      assert out.length == 4 && out.data[0] == first && out.data[3] == 1;
      c.close();
    }
  }
}
