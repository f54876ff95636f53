#include "pipelines/stock/Modules.h"

#include "pipelines/stock/log/Ending.h"
#include "support/text/Views.h"

#include <dlfcn.h>

namespace passblame {

namespace fs = std::filesystem;

bool canPrintModule(const Job &Work) {
  bool HasModule = Work.Request.compiler().empty() || Work.Kind->PrintModule;
  return HasModule &&
         (!Work.Tools.find("opt").empty() || Work.Kind->PrintModule);
}

Job::HelperResult printModule(const Job &Work, const std::string &Input,
                              const std::string &Output, const Words &More) {
  Words Line{Work.Tools.find("opt"),
             "-S",
             "-preserve-ll-uselistorder",
             "-o",
             Output,
             Input};
  append(Line, More);
  if (Line[0].empty()) {
    Line = {Work.Tools.find(Work.Kind->Name)};
    append(Line, Work.Kind->PrintModule(Work.Arguments, Input, Output));
  }
  return Work.runHelper(Line);
}

/// Empty if nothing can read IR.
static Words verifyCommand(const Job &Work, const std::string &File) {
  if (std::string Opt = Work.Tools.find("opt"); !Opt.empty())
    return {Opt, "-passes=verify", "-disable-output", File};
  if (Work.Kind->PrintModule) {
    Words Line{Work.Tools.find(Work.Kind->Name)};
    append(Line, Work.Kind->PrintModule(Work.Arguments, File, "/dev/null"));
    return Line;
  }
  // The sandbox starts none but the toolchain's programs.
  if (!Work.Tools.llvmLibrary().empty() && Work.Task.is_users_own())
    return {fs::read_symlink("/proc/self/exe"), "--verify",
            Work.Tools.llvmLibrary(), File};
  return {};
}

Validity verifyModule(const Job &Work, std::string_view Text) {
  Scratch Folder(Work.scratch());
  std::string File = Folder.path() / "dump.ll";
  Words Line = verifyCommand(Work, File);
  if (Line.empty())
    return {Validity::Unknown, "there is no opt beside the compiler"};
  writeFile(File, Text);

  auto [Succeeded, Lines] = Work.runHelper(Line);
  auto Has = [&](std::string_view Part) {
    return std::ranges::any_of(
        Lines, [&](const std::string &Each) { return contains(Each, Part); });
  };
  // LLVM drops invalid debug info as it reads, and only warns of that.
  if (Succeeded && !Has("ignoring invalid debug info"))
    return {Validity::Valid};
  if (Has("dump.ll:") && Has("^"))
    return {Validity::Unreadable, std::string(after(Lines[0], "error: "))};
  if (!Succeeded && !Has("broken") && !Has("Broken") && !Has("invalid LLVM IR"))
    return {Validity::Unknown, "the program that reads its dump fails"};

  for (std::string &Each : Lines)
    if (contains(Each, "invalid LLVM IR input: "))
      Each = std::string(after(Each, "input: "));
  auto End = std::ranges::find_if(Lines, [](const std::string &Each) {
    return contains(Each, "dump.ll") || Messages::startsDeath(Each);
  });
  return {Validity::Broken, verifierMessage({Lines.begin(), End})};
}

int verifyWithLibrary(const char *Library, const char *File) {
  void *Llvm = dlopen(Library, RTLD_LAZY);
  if (!Llvm)
    return 2;
  auto Call = [&]<typename Result>(Result, const char *Name, auto... Values) {
    return reinterpret_cast<Result (*)(decltype(Values)...)>(dlsym(Llvm, Name))(
        Values...);
  };
  void *Buffer = nullptr, *Module = nullptr;
  char *Message = nullptr;
  constexpr int ReturnStatus = 2;
  if (Call(0, "LLVMCreateMemoryBufferWithContentsOfFile", File, &Buffer,
           &Message) ||
      Call(0, "LLVMParseIRInContext", Call(Module, "LLVMContextCreate"), Buffer,
           &Module, &Message)) {
    std::fputs(Message, stderr);
    return 1;
  }
  if (!Call(0, "LLVMVerifyModule", Module, ReturnStatus, &Message))
    return 0;
  std::fprintf(stderr, "%s%s is broken\n", Message, File);
  return 1;
}

} // namespace passblame
