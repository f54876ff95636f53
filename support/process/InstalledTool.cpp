#include "support/process/InstalledTool.h"

#include "support/process/Process.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <fstream>
#include <link.h>
#include <re2/re2.h>
#include <sys/stat.h>

namespace passblame {

namespace fs = std::filesystem;

std::string InstalledTool::llvmLibrary() const {
  for (const std::string &File : Files)
    if (fs::path(File).filename().string().starts_with("libLLVM"))
      return File;
  return "";
}

std::string versionQuestion(const std::vector<std::string> &Words) {
  // The dynamic loader knows best which LLVM it gives the program.
  return "ulimit -t 20; LD_DEBUG=libs exec " + shellJoin(Words);
}

InstalledTool inspectTool(const fs::path &Path, const std::string &Question,
                          const fs::path &Folder) {
  static const RE2 OfLoader(R"( *\d+:\t(.*))", RE2::Latin1),
      Version(R"((?:(?:LLVM|clang|flang(?:-new)?) version:?|LLD) (\d[\w.]*))");
  ProcessResult Asked = runToEnd(Question, Folder);
  InstalledTool Found{.Path = Folder / Path, .Status = Asked.Status};
  fs::path Started = Found.Path;
  for (std::string_view Line : split(Asked.Log)) {
    std::string Event;
    if (!RE2::FullMatch(std::string(Line), OfLoader, &Event)) {
      Found.Answer.append(Line).push_back('\n');
      if (Found.Version.empty() &&
          RE2::PartialMatch(std::string(Line), Version, &Found.Version))
        Found.Path = Started;
    } else if (std::string_view File = Event; consume(File, "calling init: ")) {
      Found.Files.push_back((Folder / File).lexically_normal());
    } else if (consume(File, "initialize program: ") && contains(File, "/")) {
      Started = Folder / File;
      Found.Files.push_back(Started);
    }
  }
  std::error_code Ignored;
  Found.Path = fs::weakly_canonical(Found.Path, Ignored);
  return Found;
}

template <typename Record> static Record readAt(std::istream &File, size_t At) {
  Record Read = {};
  File.seekg(static_cast<off_t>(At))
      .read(reinterpret_cast<char *>(&Read), sizeof Read);
  return Read;
}

static std::string elfBuildId(const fs::path &Path) {
  std::ifstream File(Path, std::ios::binary);
  auto Header = readAt<ElfW(Ehdr)>(File, 0);
  if (std::memcmp(Header.e_ident, ELFMAG, SELFMAG) != 0)
    return "";
  auto Padded = [](size_t Size) { return (Size + 3) / 4 * 4; };
  for (size_t I = 0; I < Header.e_phnum; ++I) {
    auto Segment =
        readAt<ElfW(Phdr)>(File, Header.e_phoff + I * Header.e_phentsize);
    size_t End = Segment.p_offset + Segment.p_filesz;
    for (size_t At = Segment.p_offset;
         File && Segment.p_type == PT_NOTE && At < End;) {
      auto Note = readAt<ElfW(Nhdr)>(File, At);
      At += sizeof Note + Padded(Note.n_namesz);
      if (Note.n_type == NT_GNU_BUILD_ID) {
        auto Bytes = readAt<std::array<char, 64>>(File, At);
        return absl::BytesToHexString(
            {Bytes.data(), std::min<size_t>(Note.n_descsz, Bytes.size())});
      }
      At += Padded(Note.n_descsz);
    }
  }
  return "";
}

std::string buildIdOf(const fs::path &File) {
  if (std::string Id = elfBuildId(File); !Id.empty())
    return Id;
  struct stat Status = {};
  stat(File.c_str(), &Status);
  return fmt::format("{:x}-{:x}-{:x}.{:x}", Status.st_ino, Status.st_size,
                     Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec);
}

} // namespace passblame
