#include "kernel/simulated/devices.h"

#include "kernel/machine_model.h"

namespace heddle::rt::simulated {
namespace {

// Linux's numbers for them.
enum class Model : uint16_t { Null = 0x103, Zero = 0x105, Full = 0x107, Random = 0x108, Urandom = 0x109 };

class Device final : public OpenFile {
 public:
  Device(Model model, std::string_view name, Object& object, int flags)
      : OpenFile(FileKind::Other, name, object, flags), model_(model) {}

  long read(Transfer& transfer) override {
    if (model_ == Model::Null) return 0;
    transfer.for_next(transfer.size(), [&](char* bytes, size_t size) {
      model_ >= Model::Random ? fill_randomly(bytes, size) : void(std::memset(bytes, 0, size));
    });
    note_change(model_ >= Model::Random);
    return transfer.done();
  }

  long write(Transfer& transfer) override {
    return model_ == Model::Full ? -ENOSPC : static_cast<long>(transfer.size());
  }

  bool has_offsets() const override { return true; }
  bool can_be_watched() const override { return false; }

  void describe(struct stat& status) override {
    OpenFile::describe(status);
    status.st_mode = S_IFCHR | 0666;
    status.st_rdev = static_cast<dev_t>(model_);
  }

 private:
  Model model_;
};

}  // namespace

OpenFile& open_null_device(Object& object) { return make<Device>(Model::Null, "stdin", object, O_RDONLY); }

OpenFile* open_device(const struct stat& status, Object& object, int flags) {
  constexpr std::pair<Model, std::string_view> kModels[] = {{Model::Null, "/dev/null"},
                                                            {Model::Zero, "/dev/zero"},
                                                            {Model::Full, "/dev/full"},
                                                            {Model::Random, "/dev/random"},
                                                            {Model::Urandom, "/dev/urandom"}};
  for (const auto& [model, name] : kModels) {
    if (S_ISCHR(status.st_mode) && status.st_rdev == static_cast<dev_t>(model))
      return &make<Device>(model, name, object, flags);
  }
  return nullptr;
}

}  // namespace heddle::rt::simulated
