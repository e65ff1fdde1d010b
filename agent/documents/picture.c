#include "documents/picture.h"

#include "base/file.h"
#include "documents/converter.h"

#include <string.h>

/* Providers take 5 MB, counted after base64, and 8,000 pixels a side. */
#define MAX_PASSED_BYTES (3 << 20)
#define MAX_SIDE_PIXELS 8000
#define PNG_SIZE_OFFSET 16

/* Limited by area, so that a long screenshot stays legible. */
static const Converter shrinker = {
    "the picture", "imagemagick",
    "exec convert -quiet -limit memory 768MiB -limit map 0 -limit disk 0 "
    "-define jpeg:size=2000x2000 \"$1\" -auto-orient -resize '2000000@>' -resize '7900x7900>' "
    "-colorspace sRGB -background white -alpha remove -strip -quality 85 jpeg:-",
    DOCUMENT_MAX_IMAGE_BYTES};

/* ImageMagick's name for the format. Left to guess, it would also run scripts and open PDFs. */
static const char *format_of(GBytes *bytes)
{
    const char *type = file_image_type(bytes);
    if (type)
        return type + strlen("image/");
    if (document_has(bytes, 0, "II*\0", 4) || document_has(bytes, 0, "MM\0*", 4))
        return "tiff";
    static const char *const brands[] = {"ftypheic", "ftypheix", "ftypmif1", "ftypmsf1",
                                         "ftypavif"};
    for (size_t i = 0; i < G_N_ELEMENTS(brands); i++)
        if (document_has(bytes, 4, brands[i], strlen(brands[i])))
            return "heic";
    return NULL;
}

bool picture_is(GBytes *bytes)
{
    return format_of(bytes) != NULL;
}

static bool is_long_png(GBytes *bytes)
{
    uint32_t sides[2];
    if (!document_has(bytes, 1, "PNG", 3) ||
        g_bytes_get_size(bytes) < PNG_SIZE_OFFSET + sizeof sides)
        return false;
    memcpy(sides, (const char *)g_bytes_get_data(bytes, NULL) + PNG_SIZE_OFFSET, sizeof sides);
    return MAX(GUINT32_FROM_BE(sides[0]), GUINT32_FROM_BE(sides[1])) > MAX_SIDE_PIXELS;
}

GBytes *picture_to_jpeg(const Settings *settings, GBytes *bytes, int page, GError **error)
{
    g_autofree char *input = g_strdup_printf("%s:in[%d]", format_of(bytes), MAX(page, 1) - 1);
    GString *output =
        converter_run(settings, &shrinker, bytes, (const char *[]){input, NULL}, error);
    g_autoptr(GBytes) jpeg = output ? g_string_free_to_bytes(output) : NULL;
    if (jpeg && file_image_type(jpeg))
        return g_steal_pointer(&jpeg);
    if (jpeg)
        fail(error, "the picture has no such page");
    return NULL;
}

bool picture_read(const Settings *settings, const DocumentSource *source, Document *document,
                  GError **error)
{
    GBytes *bytes = source->bytes;
    if (file_image_type(bytes) && g_bytes_get_size(bytes) <= MAX_PASSED_BYTES &&
        !is_long_png(bytes)) {
        document->image = g_bytes_ref(bytes);
        document->text = g_strdup_printf("An image (%s).", file_image_type(bytes));
        return true;
    }
    document->image = picture_to_jpeg(settings, bytes, source->page, error);
    if (document->image)
        document->text = g_strdup_printf("An image (%s), scaled to fit.", format_of(bytes));
    return document->image;
}
