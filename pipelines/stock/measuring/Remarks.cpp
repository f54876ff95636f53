// Reads the remarks of the vectorisers, from the plain YAML that LLVM writes.

#include "pipelines/stock/measuring/Measure.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>

namespace passblame {

/// Returns what follows the key at the start of \p Text.
static std::string valueOf(std::string_view Text) {
  std::string_view Value = trimmed(after(before(Text, "\n"), ":"));
  if (Value.size() < 2 || !contains("'\"", Value.substr(0, 1)))
    return escapeIfBinary(std::string(Value));
  return escapeIfBinary(absl::StrReplaceAll(
      std::string(Value.substr(1, Value.size() - 2)), {{"''", "'"}}));
}

static void addRemark(const Job &Work, std::string_view Document,
                      v1::Measurement &Into) {
  static const RE2 Source(R"(Line: (\d+),\s+Column: (\d+))", RE2::Latin1);
  std::string_view Head = before(Document, "\nArgs:");
  auto Field = [&](const char *Key) { return valueOf(after(Head, Key)); };
  const std::string Pass = Field("\nPass");
  if (!isAnyOf(Pass, {"loop-vectorize", "slp-vectorizer"}))
    return;
  v1::Measurement::Remark &Remark = *Into.add_remarks();
  Remark.set_function(stableName(Work, Field("\nFunction")));
  Remark.set_is_on_loop(Pass == "loop-vectorize");
  // A loop that is only interleaved has a remark of this kind too.
  Remark.set_is_success(Head.starts_with("Passed") &&
                        Field("\nName") != "Interleaved");
  if (std::string Line, Column;
      RE2::PartialMatch(std::string(Head), Source, &Line, &Column))
    Remark.set_source(Line + ":" + Column);
  for (std::string_view Part : split(after(Document, "\nArgs:"), "\n  - "))
    *Remark.mutable_text() += valueOf(Part);
}

void addRemarks(const Job &Work, const Compilation &Run,
                v1::Measurement &Into) {
  for (const auto &File : std::filesystem::directory_iterator(Run.remarks())) {
    const std::string Text = "\n" + readFile(File.path());
    for (std::string_view Document : split(Text, "\n--- !"))
      addRemark(Work, Document, Into);
  }
}

} // namespace passblame
