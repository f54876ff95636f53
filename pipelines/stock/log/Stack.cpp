#include "pipelines/stock/log/Stack.h"

#include "pipelines/blame/Symptom.h"
#include "support/text/Demangle.h"
#include "support/text/Excerpt.h"
#include "support/text/Views.h"

#include <optional>
#include <re2/re2.h>

namespace passblame {

namespace {

struct Frame {
  std::string Library, Name;
};

} // namespace

static std::optional<Frame> readFrame(const std::string &Line) {
  // "4  libLLVM.so 0x00007f0012345a64 llvm::EVT::isVector() const + 4"
  static const RE2 OfLlvm(
      R"(\d+ +(\S+) +0x[0-9a-f]*?([0-9a-f]{3})(?: (.*) \+ \d+)?)");
  // "/lib/libLLVM.so(_ZN4llvm3fooEv+0x1f) [0x7f0012345a64]"
  static const RE2 OfRustc(
      R"((?:.*/)?([^/]+)\((\w*)\+0x\w+\) ?\[0x[0-9a-f]*?([0-9a-f]{3})\])");
  Frame Read;
  std::string InPage;
  if (RE2::FullMatch(Line, OfRustc, &Read.Library, &Read.Name, &InPage))
    Read.Name = demangle(Read.Name);
  else if (!RE2::FullMatch(Line, OfLlvm, &Read.Library, &InPage, &Read.Name))
    return std::nullopt;
  // The rest of an address differs from run to run.
  if (Read.Name.empty())
    Read.Name = Read.Library + "+0x..." + InPage;
  return Read;
}

void addStack(const std::vector<std::string> &Lines, v1::Finding &Crash) {
  std::vector<Frame> Frames;
  for (const std::string &Line : Lines)
    if (std::optional<Frame> Read = readFrame(Line))
      Frames.push_back(std::move(*Read));
  // The handler's frames end with the one in which the C library has called it.
  auto First = std::ranges::find_if(Frames, [](const Frame &Each) {
    return startsWithAny(Each.Library, {"libc.", "libpthread."});
  });
  First = First == Frames.end() ? Frames.begin() : std::next(First);
  // What has started the pipeline differs from one compiler to the next.
  auto IsPipeline = [](const Frame &Each) {
    return startsWithAny(Each.Name, {"llvm::PassManager<llvm::Module",
                                     "llvm::legacy::PassManagerImpl::run"});
  };
  auto End = std::find_if(Frames.rbegin(), std::make_reverse_iterator(First),
                          IsPipeline)
                 .base();
  if (End == First)
    End = Frames.end();
  for (auto It = First; It != End && Crash.stack_size() < MaxStackFrames; ++It)
    if (It == First || It->Name != std::prev(It)->Name)
      Crash.add_stack(firstLines(It->Name, 1));
}

} // namespace passblame
