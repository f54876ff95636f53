#include "pipelines/linked/evaluator/program/Format.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdio>

using namespace llvm;

namespace passblame::evaluator {

std::optional<std::string> readString(Machine &In, const Lane &Address,
                                      uint64_t Limit) {
  std::string Text;
  while (Text.size() < Limit) {
    std::optional<uint8_t> Next = In.loadCharacter(Address, Text.size());
    if (!Next)
      return std::nullopt;
    if (*Next == 0)
      break;
    Text += static_cast<char>(*Next);
  }
  return Text;
}

namespace {

/// Takes a format apart, and has the C library do each conversion.
class Formatter {
public:
  Formatter(Machine &In, StringRef Rest, ArrayRef<Lanes> Values)
      : In(In), Rest(Rest), Values(Values) {}

  std::optional<std::string> run() {
    while (!Rest.empty() && In.status() != Machine::Halted) {
      StringRef Plain = Rest.take_until([](char C) { return C == '%'; });
      Text += Plain;
      Rest = Rest.drop_front(Plain.size());
      if (Rest.consume_front("%%"))
        Text += '%';
      else if (Rest.consume_front("%"))
        convert();
    }
    return In.status() == Machine::Halted ? std::nullopt : std::optional(Text);
  }

private:
  StringRef take(StringRef Characters) {
    StringRef Taken =
        Rest.take_while([&](char C) { return Characters.contains(C); });
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  }

  /// Returns null if there is no next value of at least \p Width bits.
  const Lane *next(unsigned Width) {
    const Lanes *Value = Values.empty() ? nullptr : Values.begin();
    Values = Values.drop_front(Value != nullptr);
    if (!Value || Value->size() != 1 || Value->front().width() < Width)
      In.giveUp(v1::OBSTACLE_UNSUPPORTED);
    else if (!Value->front().isSure() && !Value->front().MayBeUndef &&
             !Value->front().isPoison())
      In.giveUp(v1::OBSTACLE_CHOICE);
    else if (In.require(Value->front(), "prints poison"))
      return Value->data();
    return nullptr;
  }

  /// Reads a width or a precision.
  std::optional<int> count() {
    constexpr int Max = 4096;
    int Count = 0;
    if (Rest.consume_front("*")) {
      const Lane *Given = next(32);
      Count =
          Given ? static_cast<int>(Given->Bits.trunc(32).getSExtValue()) : 0;
    } else if (take("0123456789").getAsInteger(10, Count)) {
      return std::nullopt;
    }
    if (Count < -Max || Count > Max)
      In.giveUp(v1::OBSTACLE_UNSUPPORTED);
    return Count;
  }

  void append(const std::string &Conversion, int Width, int Precision,
              auto Value) {
    size_t End = Text.size();
    auto Print = [&](char *To, size_t Size) {
      return std::max(
          std::snprintf(To, Size, Conversion.c_str(), Width, Precision, Value),
          0);
    };
    Text.resize(End + Print(nullptr, 0));
    Print(Text.data() + End, Text.size() - End + 1);
  }

  void convert() {
    std::string Start = "%" + take("-+ #0").str() + "*.*";
    int Width = count().value_or(0);
    int Precision = Rest.consume_front(".") ? count().value_or(0) : -1;
    StringRef Length = take("hlzjt");
    char Kind = Rest.empty() ? '\0' : Rest.front();
    Rest = Rest.substr(1);
    bool IsInteger = StringRef("diouxX").contains(Kind);
    bool IsFloat = StringRef("fFeEgGaA").contains(Kind);
    bool IsText = (Kind == 's' || Kind == 'c') && Length.empty();
    if (!IsInteger && !IsFloat && !IsText)
      In.giveUp(Kind == 'p' ? v1::OBSTACLE_CHOICE : v1::OBSTACLE_UNSUPPORTED);
    const Lane *Value =
        In.status() == Machine::Halted ? nullptr : next(IsFloat ? 64 : 32);
    if (!Value)
      return;

    if (IsFloat) {
      append(Start + Kind, Width, Precision,
             Value->Bits.trunc(64).bitsToDouble());
    } else if (Kind == 'c') {
      append(Start + Kind, Width, -1,
             static_cast<int>(Value->Bits.trunc(8).getZExtValue()));
    } else if (Kind == 's') {
      if (auto String =
              readString(In, *Value, Precision < 0 ? UINT64_MAX : Precision))
        append(Start + Kind, Width, -1, String->c_str());
    } else {
      unsigned Bits = Length.empty() ? 32 : std::min(Value->width(), 64U);
      if (Length.starts_with("h"))
        Bits = Length.size() == 1 ? 16 : 8;
      APInt Number = Value->Bits.trunc(Bits);
      append(Start + "ll" + Kind, Width, Precision,
             Kind == 'd' || Kind == 'i'
                 ? static_cast<uint64_t>(Number.getSExtValue())
                 : Number.getZExtValue());
    }
  }

  Machine &In;
  StringRef Rest;
  ArrayRef<Lanes> Values;
  std::string Text;
};

} // namespace

std::optional<std::string> formatted(Machine &In, ArrayRef<Lanes> Arguments) {
  std::optional<std::string> Format = readString(In, Arguments[0][0]);
  return Format ? Formatter(In, *Format, Arguments.drop_front()).run() : Format;
}

} // namespace passblame::evaluator
