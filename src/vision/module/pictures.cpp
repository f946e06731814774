#include <vips/vips8>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#include "vision/module/module.h"

namespace regard::images {
namespace {

using vips::VImage;

enum class Kind { jpeg, png, webp };

// Left to choose, libvips would hand a stranger's file to any of some thirty decoders.
Kind kind_of(std::string_view file) {
  const std::string_view start = file.substr(0, 12);
  if (start.starts_with("\xFF\xD8")) return Kind::jpeg;
  if (start.starts_with("\x89PNG")) return Kind::png;
  if (start.starts_with("RIFF") && start.ends_with("WEBP")) return Kind::webp;
  throw std::runtime_error("it is not a JPEG, PNG or WebP picture");
}

VImage load(std::string_view file, Kind kind, int shrink) {
  const auto source = vips::VSource(vips_source_new_from_memory(file.data(), file.size()));
  vips::VOption* options =
      VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL)->set("fail_on", VIPS_FAIL_ON_ERROR);
  if (kind == Kind::jpeg) return VImage::jpegload_source(source, options->set("shrink", shrink));
  return kind == Kind::png ? VImage::pngload_source(source, options)
                           : VImage::webpload_source(source, options);
}

// A JPEG decodes far sooner at a fraction of its size. Twice `side` leaves the filter room to work.
VImage open(std::string_view file, int side) {
  const Kind kind = kind_of(file);
  VImage image = load(file, kind, 1);
  if (int64_t{image.width()} * image.height() > ImageLibrary::kMostPixels) {
    throw std::runtime_error("it has " + std::to_string(image.width()) + " x " +
                             std::to_string(image.height()) + " pixels, and the limit is " +
                             std::to_string(ImageLibrary::kMostPixels / 1'000'000) + " million");
  }
  int shrink = 1;
  while (shrink < 8 && std::min(image.width(), image.height()) / (2 * shrink) >= 2 * side) {
    shrink *= 2;
  }
  return kind == Kind::jpeg && shrink > 1 ? load(file, kind, shrink) : image;
}

// Colour profiles are passed over, as they were when the encoders were trained.
VImage as_rgb(VImage image) {
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    const VImage unused_ink = 255 - image.extract_band(0, VImage::option()->set("n", 4));
    const VImage light = unused_ink.extract_band(0, VImage::option()->set("n", 3));
    image = (light * unused_ink[3] / 255 + 0.5).cast(VIPS_FORMAT_UCHAR);
    return image.copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
  }
  image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  return image.has_alpha() ? image.flatten(VImage::option()->set("background", 255.0)) : image;
}

// libvips's own enlarging would move the picture by half a pixel.
VImage enlarged(const VImage& image, int width, int height) {
  if (image.width() == width && image.height() == height) return image;
  const double across = static_cast<double>(width) / image.width();
  const double down = static_cast<double>(height) / image.height();
  return image.affine({across, 0, 0, down},
                      VImage::option()
                          ->set("interpolate", vips::VInterpolate::new_from_name("bicubic"))
                          ->set("odx", (across - 1) / 2)
                          ->set("ody", (down - 1) / 2)
                          ->set("oarea", std::vector<int>{0, 0, width, height})
                          ->set("extend", VIPS_EXTEND_COPY));
}

// Turning needs the whole picture at once, so it comes after the picture is made small.
VImage upright(const VImage& image, int width, int height) {
  const auto shrinking = [](int to, int from) { return std::min(1.0, 1.0 * to / from); };
  const VImage small = as_rgb(image).resize(shrinking(width, image.width()),
                                            VImage::option()
                                                ->set("vscale", shrinking(height, image.height()))
                                                ->set("kernel", VIPS_KERNEL_CUBIC));
  return enlarged(small.copy_memory(), width, height).copy_memory().autorot();
}

// libvips keeps one message for all threads, so its text could be another picture's.
template <class Read>
auto or_damaged(const Read& read) try {
  return read();
} catch (const vips::VError&) {
  vips_error_clear();
  throw std::runtime_error("it is cut short or damaged");
}

using Freed = std::unique_ptr<void, decltype(&g_free)>;

}  // namespace

void start_vips() {
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
  if (vips_init("regard") != 0) throw std::runtime_error("libvips could not start");
  vips_concurrency_set(1);  // our threads take a picture each
  vips_cache_set_max(0);
}

std::vector<uint8_t> read_pixels(std::string_view file, int side) {
  return or_damaged([&] {
    size_t size = 0;
    const Freed bytes(upright(open(file, side), side, side).write_to_memory(&size), g_free);
    const auto* first = static_cast<const uint8_t*>(bytes.get());
    return std::vector(first, first + size);
  });
}

ImageLibrary::Preview read_preview(std::string_view file, int longest_side) {
  return or_damaged([&] {
    const VImage whole = open(file, longest_side);
    const double scale =
        std::min(1.0, 1.0 * longest_side / std::max(whole.width(), whole.height()));
    const auto scaled = [&](int side) {
      return std::max(1, static_cast<int>(std::lround(side * scale)));
    };
    const VImage small = upright(whole, scaled(whole.width()), scaled(whole.height()));
    void* buffer = nullptr;
    size_t size = 0;
    small.write_to_buffer(".jpg[Q=80,strip]", &buffer, &size);
    const Freed jpeg(buffer, g_free);
    const Freed text(g_base64_encode(static_cast<const guchar*>(buffer), size), g_free);
    return ImageLibrary::Preview{
        "data:image/jpeg;base64," + std::string(static_cast<char*>(text.get())), small.width(),
        small.height()};
  });
}

}  // namespace regard::images
