#include "workspace/stage.h"

#include "base/log.h"
#include "base/text.h"
#include "workspace/checkpoint.h"
#include "workspace/originals.h"
#include "workspace/receipt.h"
#include "workspace/sandbox/disk.h"
#include "workspace/stage_scan.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define OVERLAY_FILE "overlay"
#define TOOL_TIMEOUT_MS (4 * MINUTE_MS)
#define MAX_SAID_BYTES (1 << 20)

static char *stage_path(const Settings *settings, int64_t id, const char *inside)
{
    return g_strdup_printf("%s/" STAGES_FOLDER "/%" G_GINT64_FORMAT "/%s", settings->state, id,
                           inside);
}

static bool run_tool(const char *const *argv, GError **error)
{
    g_autoptr(GBytes) said =
        process_output(&(ProcessSpec){argv}, NULL, TOOL_TIMEOUT_MS, MAX_SAID_BYTES, error);
    return said != NULL;
}

/* The kernel gives these folders no rights at all. */
static void unlock_work(const Settings *settings, int64_t id)
{
    static const char *const folders[] = {"work", "work/incompat", "work/incompat/volatile"};
    g_autofree char *work = stage_path(settings, id, OVERLAY_WORK);
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *locked = g_build_filename(work, folders[i], NULL);
        chmod(locked, S_IRWXU);
    }
}

void stage_discard(const Settings *settings, int64_t call_id)
{
    g_autofree char *folder = stage_path(settings, call_id, "");
    g_autofree char *marker = stage_path(settings, call_id, STAGE_BEGUN);
    unlink(marker); /* What a kill leaves of it is then no stage. */
    unlock_work(settings, call_id);
    /* A command can leave locked folders, and paths longer than the system takes. */
    if (!file_remove_tree(folder, NULL))
        run_tool((const char *[]){"sh", "-c", "chmod -R u+rwX \"$0\"; rm -rf \"$0\"", folder, NULL},
                 NULL);
}

static bool mark_time(const Settings *settings, int64_t id, const char *marker, GError **error)
{
    g_autofree char *path = stage_path(settings, id, marker);
    g_auto(Fd) file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return file >= 0 || fail_errno(error, "cannot create %s", path);
}

static bool copy_workspace(const Settings *settings, int64_t id, GError **error)
{
    g_autofree char *workspace = settings_state_path(settings, "workspace/.");
    g_autofree char *upper = stage_path(settings, id, OVERLAY_UPPER);
    if (disk_usage(workspace, false) > file_free_bytes(upper) / 2)
        return fail(error, "the disk has no room for the copy of the workspace that a command "
                           "needs without an overlay; see cronclaw doctor");
    return run_tool((const char *[]){"cp", "-a", "--reflink=auto", workspace, upper, NULL},
                    error) &&
           mark_time(settings, id, STAGE_COPIED, error);
}

static bool make_stage(const Settings *settings, int64_t id, GError **error)
{
    g_autofree char *upper = stage_path(settings, id, OVERLAY_UPPER);
    g_autofree char *work = stage_path(settings, id, OVERLAY_WORK);
    stage_discard(settings, id);
    return file_make_folder(upper, error) && file_make_folder(work, error) &&
           mark_time(settings, id, STAGE_BEGUN, error);
}

static bool run_on(const Settings *settings, int64_t id, Overlay overlay, SandboxJob job,
                   SandboxResult *result, GError **error)
{
    g_autofree char *folder = g_strdup_printf(STAGES_FOLDER "/%" G_GINT64_FORMAT, id);
    job.stage = folder;
    job.overlay = overlay;
    return sandbox_run(settings, &job, result, error);
}

/* A trial has no call, so its stage is named after its process. */
static bool try_out(const Settings *settings, Overlay overlay, GError **error)
{
    int64_t id = -getpid();
    g_auto(SandboxResult) result = {0};
    SandboxJob job = {(const char *[]){"test", "-w", ".", NULL},
                      .max_output_bytes = MAX_SAID_BYTES};
    bool has_run =
        make_stage(settings, id, error) && run_on(settings, id, overlay, job, &result, error);
    stage_discard(settings, id);
    if (!has_run || result.process->status == 0)
        return has_run;
    g_autofree char *said = text_one_line(result.process->output->str, 200);
    return fail(error, "a command fails in the sandbox: %s",
                *said ? said : "the workspace is not writable");
}

/* What a trial's outcome depends on: the running kernel, bubblewrap and the disk. */
static char *circumstances(const Settings *settings)
{
    g_autofree char *boot = NULL;
    g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL);
    g_autofree char *bwrap = g_find_program_in_path("bwrap");
    struct stat program = content_status(AT_FDCWD, bwrap ? bwrap : "");
    struct stat state = content_status(AT_FDCWD, settings->state);
    g_autofree char *stamp = content_stamp(&program);
    return g_strdup_printf("%s%s %jx\n", boot ? boot : "", stamp, (uintmax_t)state.st_dev);
}

/* A trial costs as much as a command, so one that succeeds is remembered. */
static Overlay best_overlay(const Settings *settings, bool tries_again)
{
    g_autofree char *path = settings_state_path(settings, OVERLAY_FILE);
    g_autofree char *known = tries_again ? NULL : file_read_text(path, "", NULL);
    g_autofree char *present = circumstances(settings);
    if (known && (*known == '0' + OVERLAY_NESTED || *known == '0' + OVERLAY_NATIVE) &&
        text_is(known + 1, present))
        return (Overlay)(*known - '0');
    Overlay best = try_out(settings, OVERLAY_NESTED, NULL)   ? OVERLAY_NESTED
                   : try_out(settings, OVERLAY_NATIVE, NULL) ? OVERLAY_NATIVE
                                                             : OVERLAY_NONE;
    g_autofree char *line = g_strdup_printf("%d%s", best, present);
    file_write(path, line, strlen(line), NULL);
    return best;
}

bool stage_has_overlay(const Settings *settings)
{
    return best_overlay(settings, false) != OVERLAY_NONE;
}

char *stage_check_sandbox(const Settings *settings, bool *has_overlay, GError **error)
{
    *has_overlay = best_overlay(settings, true) != OVERLAY_NONE;
    if (*has_overlay)
        return g_strdup("bubblewrap starts, with the workspace behind an overlay");
    if (!try_out(settings, OVERLAY_NONE, error))
        return NULL;
    return g_strdup("no overlay can be mounted, so each command asks first and copies the whole "
                    "workspace. An overlay needs Linux 5.11, state/ on ext4, XFS or Btrfs (in a "
                    "container: a volume), and under AppArmor bubblewrap 0.11 or the profile in "
                    "docs/tools.md");
}

/* Bubblewrap needs a file to mount each one on, and would follow a link in making it. Returns the
 * pairs that have one, as SandboxJob.read_only takes them, after the job's own. */
static GStrv make_mount_points(const Settings *settings, Fd upper, GStrv received, GStrv read_only,
                               GPtrArray *made)
{
    g_autoptr(GStrvBuilder) pairs = g_strv_builder_new();
    if (read_only)
        g_strv_builder_addv(pairs, (const char **)read_only);
    g_auto(Fd) root = workspace_open_root(settings, NULL);
    g_autoptr(GBytes) nothing = g_bytes_new("", 0);
    for (char **pair = received; pair && *pair; pair += 2) {
        g_autofree char *folder = g_path_get_dirname(pair[1]);
        mode_t mode = content_status(root, folder).st_mode;
        if ((mode && !S_ISDIR(mode)) || content_status(root, pair[1]).st_mode ||
            !workspace_put(upper, pair[1], nothing, S_IFREG | S_IRUSR, false, NULL) ||
            fchmodat(upper, folder, mode ? mode & ALLPERMS : S_IRWXU, 0) != 0)
            continue;
        g_ptr_array_add(made, pair[1]);
        g_autofree char *seen_at = g_build_filename(WORKSPACE_MOUNT, pair[1], NULL);
        g_strv_builder_add_many(pairs, pair[0], seen_at, NULL);
    }
    return g_strv_builder_end(pairs);
}

static void remove_mount_points(const Settings *settings, Fd upper, Overlay overlay,
                                const GPtrArray *made)
{
    g_auto(Fd) root = workspace_open_root(settings, NULL);
    for (guint i = 0; i < made->len; i++) {
        const char *name = NULL;
        g_autofree char *folder = g_path_get_dirname(made->pdata[i]);
        g_auto(Fd) parent = workspace_open_parent(upper, made->pdata[i], false, &name, NULL);
        if (parent >= 0 && unlinkat(parent, name, 0) == 0 &&
            (overlay != OVERLAY_NONE || !content_status(root, folder).st_mode))
            unlinkat(upper, folder, AT_REMOVEDIR);
    }
}

bool stage_run(const Settings *settings, int64_t call_id, const SandboxJob *job, GStrv received,
               SandboxResult *result, GError **error)
{
    Overlay overlay = best_overlay(settings, false);
    bool has_run = (overlay != OVERLAY_NONE || try_out(settings, overlay, error)) &&
                   make_stage(settings, call_id, error) &&
                   (overlay != OVERLAY_NONE || copy_workspace(settings, call_id, error));
    if (has_run) {
        g_autofree char *upper_path = stage_path(settings, call_id, OVERLAY_UPPER);
        g_auto(Fd) upper = open(upper_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        g_autoptr(GPtrArray) made = g_ptr_array_new();
        g_auto(GStrv) shown = make_mount_points(settings, upper, received, job->read_only, made);
        SandboxJob staged = *job;
        staged.read_only = shown;
        has_run = run_on(settings, call_id, overlay, staged, result, error);
        fchmod(upper, S_IRWXU);
        unlock_work(settings, call_id);
        remove_mount_points(settings, upper, overlay, made);
    }
    if (!has_run && overlay != OVERLAY_NONE)
        best_overlay(settings, true);
    if (!has_run || result->stopped)
        stage_discard(settings, call_id);
    return has_run;
}

static GPtrArray *scan(const Settings *settings, int64_t id, Blobs *blobs, GError **error)
{
    g_autofree char *folder = stage_path(settings, id, "");
    g_auto(Fd) root = workspace_open_root(settings, error);
    GPtrArray *changes = root >= 0 ? stage_scan(root, folder, blobs, error) : NULL;
    g_prefix_error(error, "none of the command's changes were made: ");
    return changes;
}

GPtrArray *stage_changes(const Settings *settings, int64_t call_id, GError **error)
{
    return scan(settings, call_id, NULL, error);
}

char *stage_describe(const Settings *settings, const GPtrArray *changes)
{
    g_autofree char *folder = settings_state_path(settings, STAGES_FOLDER);
    g_auto(Fd) stages = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    g_auto(Fd) root = workspace_open_root(settings, NULL);
    return receipt_for(changes, root, stages);
}

char *stage_apply(Db *db, const Settings *settings, int64_t turn_id, int64_t call_id,
                  GError **error)
{
    g_autoptr(Journal) journal = journal_open(db, settings, CHECKPOINT_WAIT_MS, error);
    g_autoptr(GPtrArray) changes = journal ? scan(settings, call_id, journal->blobs, error) : NULL;
    char *receipt = changes ? checkpoint_apply(journal, turn_id, call_id, changes, error) : NULL;
    if (!pending_changes_exist(db) && db_check(db, NULL))
        stage_discard(settings, call_id);
    return receipt;
}

static bool is_in_use(Db *db, int64_t id)
{
    return id < 0 ? kill((pid_t)-id, 0) == 0 : call_is_of_open_turn(db, id);
}

void stages_tend(Db *db, const Settings *settings)
{
    g_autofree char *path = settings_state_path(settings, STAGES_FOLDER);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(Journal) journal = NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (text_is(name, ORIGINALS_FOLDER))
            continue;
        int64_t id = g_ascii_strtoll(name, NULL, 10);
        bool is_left = !is_in_use(db, id);
        g_autoptr(GError) error = NULL;
        if (!journal && (is_left || pending_changes_exist(db)))
            journal = journal_open(db, settings, 0, &error);
        if (error && !error_is(error, ERROR_BUSY))
            log_warn("cannot finish a change to the workspace: %s", error->message);
        if (error)
            return;
        if (is_left && db_check(db, NULL))
            stage_discard(settings, id);
    }
}
