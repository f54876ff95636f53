#include "server/web/Archive.h"

#include "storage/Files.h"

#include <archive.h>
#include <archive_entry.h>

namespace passblame::web {

absl::Status sendFile(Database &Db, const BundleFile &File,
                      const TakeBytes &Take) {
  if (!File.Text.empty() && !Take(File.Text))
    return absl::CancelledError("");
  if (File.Stored.sha256().empty())
    return absl::OkStatus();
  return readFile(Db, File.Stored.sha256(), Take);
}

static absl::Status addMember(Database &Db, archive *Archive,
                              const std::string &Path, const BundleFile &File) {
  // The size that a stored request gives may be wrong.
  uint64_t StoredSize = 0;
  if (!File.Stored.sha256().empty()) {
    ASSIGN_OR_RETURN(StoredSize, fileSize(Db, File.Stored.sha256()));
  }
  std::unique_ptr<archive_entry, void (*)(archive_entry *)> Entry(
      archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(Entry.get(), Path.c_str());
  archive_entry_set_mode(Entry.get(),
                         AE_IFREG | (File.Name == "repro.sh" ? 0755 : 0644));
  archive_entry_set_mtime(Entry.get(), std::time(nullptr), 0);
  archive_entry_set_size(Entry.get(),
                         static_cast<int64_t>(File.Text.size() + StoredSize));
  if (archive_write_header(Archive, Entry.get()) < ARCHIVE_WARN)
    return absl::CancelledError("");
  return sendFile(Db, File, [&](std::string_view Bytes) {
    return archive_write_data(Archive, Bytes.data(), Bytes.size()) >= 0;
  });
}

absl::Status sendArchive(Database &Db, const std::string &Folder,
                         const std::vector<BundleFile> &Files,
                         const TakeBytes &Take) {
  TakeBytes Sink = Take;
  auto Write = [](archive *, void *Target, const void *Bytes, size_t Size) {
    bool IsTaken = (*static_cast<TakeBytes *>(Target))(
        {static_cast<const char *>(Bytes), Size});
    return IsTaken ? static_cast<la_ssize_t>(Size) : -1;
  };
  std::unique_ptr<archive, int (*)(archive *)> Archive(archive_write_new(),
                                                       archive_write_free);
  archive_write_set_format_gnutar(Archive.get());
  archive_write_add_filter_gzip(Archive.get());
  archive_write_set_bytes_in_last_block(Archive.get(), 1);
  archive_write_open(Archive.get(), &Sink, nullptr, Write, nullptr);
  for (const BundleFile &File : Files)
    RETURN_IF_ERROR(
        addMember(Db, Archive.get(), Folder + "/" + File.Name, File));
  return archive_write_close(Archive.get()) == ARCHIVE_OK
             ? absl::OkStatus()
             : absl::CancelledError("");
}

} // namespace passblame::web
