#include "support/text/Reasons.h"

#include "support/text/EnumNames.h"
#include "support/text/Excerpt.h"
#include "support/text/Twins.h"

#include <functional>
#include <re2/re2.h>

namespace passblame {
namespace {

struct Wording {
  std::string_view Summary, Rest;
};

using Lookup = std::function<std::string(const std::string &Name)>;

} // namespace

static Wording wordingOf(v1::ReasonCode Code) {
  switch (Code) {
#define REASON(Name, ...)                                                      \
  case v1::REASON_##Name:                                                      \
    return {__VA_ARGS__};
#include "support/text/Reasons.def"
#undef REASON
  default:
    return {};
  }
}

/// Removes \p Form up to and including \p End, and returns what is before that.
static std::string_view takeUntil(std::string_view &Form, char End) {
  std::string_view Taken = Form.substr(0, Form.find(End));
  Form.remove_prefix(std::min(Taken.size() + 1, Form.size()));
  return Taken;
}

/// Puts facts into a form of Reasons.def. An optional form is all or nothing.
static std::string fill(std::string_view Form, const Lookup &Fact,
                        bool IsOptional = false) {
  std::string Text;
  while (!Form.empty()) {
    char Next = Form.front();
    Form.remove_prefix(1);
    if (Next == '[') {
      Text += fill(takeUntil(Form, ']'), Fact, /*IsOptional=*/true);
    } else if (Next == '{') {
      std::string_view Default = takeUntil(Form, '}');
      std::string Value = Fact(std::string(takeUntil(Default, '|')));
      if (Value.empty() && IsOptional)
        return "";
      Text += Value.empty() ? Default : Value;
    } else {
      Text += Next;
    }
  }
  return Text;
}

v1::Reason makeReason(v1::ReasonCode Code, const Facts &Known,
                      const v1::Reason &Cause) {
  v1::Reason Why;
  Why.set_code(Code);
  for (const auto &[Name, Value] : Known)
    if (!Value.empty())
      (*Why.mutable_facts())[Name] = Value;
  if (Cause.code())
    *Why.mutable_cause() = Cause;
  return Why;
}

std::string factOf(const v1::Reason &Why, const std::string &Name) {
  auto Found = Why.facts().find(Name);
  return Found == Why.facts().end() ? "" : Found->second;
}

/// Returns the fact \p Name as it reads in a sentence.
static std::string wordsFor(const v1::Reason &Why, const std::string &Name) {
  std::string Value = factOf(Why, Name);
  return Name == "twin" ? describeTwin(named<v1::Twin>(Value)) : Value;
}

v1::Verdict verdictOf(const v1::Reason &Why) {
  // The codes are sorted by verdict, and these are the first of theirs.
  if (Why.code() >= v1::REASON_NOT_RUN)
    return v1::VERDICT_INCONCLUSIVE;
  if (Why.code() >= v1::REASON_UNUSABLE_INPUT)
    return v1::VERDICT_INVALID_INPUT;
  return v1::VERDICT_USAGE_ERROR;
}

std::string describe(const v1::Reason &Why) {
  auto Fact = [&](const std::string &Name) {
    return Name == "cause" ? describe(Why.cause()) : wordsFor(Why, Name);
  };
  Wording Words = wordingOf(Why.code());
  return fill(Words.Summary, Fact) + fill(Words.Rest, Fact);
}

/// Returns the first clause of LLVM's message. The rest has names and advice.
static std::string startOfDetail(const v1::Reason &Why) {
  std::string Detail = factOf(Why, "detail");
  bool IsAboutInput = verdictOf(Why) == v1::VERDICT_INVALID_INPUT;
  size_t End = Detail.find_first_of(IsAboutInput ? "\n:" : "\n");
  return Detail.substr(0, std::min(End, Detail.find("; ")));
}

/// Returns the first line of a diagnostic, without the program, the place and
/// the function before it, and without the names that it quotes.
static std::string causeOfRefusal(const v1::Reason &Why,
                                  const std::string &Path) {
  static const RE2 Place(R"(^(\S+: |[^:]*:\d+(:\d+)?: |in function .*?\): )+)",
                         RE2::Latin1);
  static const RE2 Quoted(R"re( ('[^']*'|"[^"]*"|`[^`]*`))re", RE2::Latin1);
  static const RE2 Node(R"(^\w+ = .*> \d+ )", RE2::Latin1);
  std::string Cause = firstLine(factOf(Why, "detail"));
  if (size_t At = Cause.find(Path); At != std::string::npos && !Path.empty())
    Cause.replace(At, Path.size(), "FILE");
  RE2::Replace(&Cause, Place, "");
  RE2::Replace(&Cause, Node, "");
  RE2::GlobalReplace(&Cause, Quoted, " '...'");
  return Cause;
}

std::string summarize(const v1::Reason &Why, const std::string &Path) {
  // LLVM's parsers start a diagnostic with the place in the file.
  bool IsDiagnostic = Why.code() == v1::REASON_LOADER_REFUSES &&
                      factOf(Why, "detail").starts_with(Path + ":");
  if (IsDiagnostic || Why.code() == v1::REASON_PARSE_ERROR)
    return "the input does not parse";

  auto Fact = [&](const std::string &Name) {
    if (Name == "cause")
      return summarize(Why.cause(), Path);
    if (Name == "detail")
      return startOfDetail(Why);
    std::string Value = wordsFor(Why, Name);
    return Name == "file" && Value == Path ? "the input" : Value;
  };
  std::string Summary = fill(wordingOf(Why.code()).Summary, Fact);
  bool IsRefusal = Why.code() == v1::REASON_PASS_REFUSES ||
                   Why.code() == v1::REASON_COMPILER_REFUSES;
  return IsRefusal ? Summary + ": " + causeOfRefusal(Why, Path) : Summary;
}

void setReason(v1::Report &Report, const v1::Reason &Why) {
  Report.set_verdict(verdictOf(Why));
  Report.set_error(describe(Why));
  *Report.mutable_reason() = Why;
}

} // namespace passblame
