// Virtual calls, templates, exceptions, floating point and string literals.
extern "C" int printf(const char *, ...);

struct Shape {
  virtual ~Shape() = default;
  virtual float area() const = 0;
};

template <int Sides> struct Polygon : Shape {
  float Lengths[Sides * 16];
  float area() const override {
    float Sum = 0;
    for (float Length : Lengths)
      Sum += Length * Length / 3;
    if (Sum < 0)
      throw Sides;
    return Sum;
  }
};

Shape *make(int Sides) {
  return Sides == 3 ? static_cast<Shape *>(new Polygon<3>()) : new Polygon<4>();
}

void describe(const Shape &Any) {
  try {
    printf("%f\n", Any.area());
  } catch (int) {
    printf("inside out\n");
  }
}
