/* For hosts that store held bundles: listing a bundle's parts, and tying restored ones together. */
#include "base/status.h"
#include "sale/group/members.h"
#include "sale/lifecycle/expiry.h"
#include "sale/lifecycle/step.h"

#include <inttypes.h>

static uint32_t count_parts(const joint *j, hf_part_id *parts)
{
    uint32_t count = 0;
    for (pinned at = {0}; next_pinned(j, &at); count++)
        if (parts)
            parts[count] = (hf_part_id){at.sale, at.id};
    return count;
}

hf_status hf_sale_get_bundle(hf_sale *sale, hf_hold_id id, hf_part_id *parts, uint32_t room,
                             uint32_t *count)
{
    if (!sale || !count)
        return HF_INVALID;
    call c = call_begin(sale);
    for (status seen; find_live_hold(&c, id, &seen);) {
        joint_reading now;
        if (!status_is_part(seen))
            return HF_NOT_FOUND;
        if (!joint_read(sale, word_index(id), seen, &now) || !hfi_bundle_enter(now.joint))
            continue;
        const bool is_its_joint = status_is_still(record_of(sale, id), seen);
        if (is_its_joint && (*count = count_parts(now.joint, NULL)) <= room)
            (void)count_parts(now.joint, parts);
        hfi_bundle_leave(sale->bundles, now.joint);
        if (is_its_joint)
            return parts && *count > room ? HF_NO_ROOM : HF_OK;
    }
    return HF_GONE;
}

static hf_status check_part(const hf_group *group, const hf_part_id *parts, uint32_t index,
                            hf_error *error)
{
    const hf_sale *sale = parts[index].sale;
    const hf_hold_id id = parts[index].id;
    if (!sale || !sale->member || sale->member->group != group)
        return hfi_fail(error, HF_INVALID, "the sale of part %u is not in the group", index);
    for (uint32_t i = 0; i < index; i++)
        if (parts[i].sale == sale)
            return hfi_fail(error, HF_INVALID, "parts %u and %u are in one sale", i, index);
    const record *r = id_is_possible(sale, id) ? record_of(sale, id) : NULL;
    const status seen = r ? status_load(r) : (status){0};
    if (!status_is_live(seen) || !status_is_of(r, seen, id))
        return hfi_fail(error, HF_GONE, "the sale of part %u has no hold %" PRIu64, index, id);
    if (status_state(seen) != HELD || seen.bits & (STATUS_JOINT | STATUS_WAITING) ||
        !LOAD(&r->body.line_count[status_set(seen)], RELAXED))
        return hfi_fail(error, HF_INVALID, "hold %" PRIu64 " is sold, empty or in a bundle", id);
    return HF_OK;
}

/* On the group's clock. */
static uint64_t earliest_deadline(const hf_part_id *parts, uint32_t count)
{
    uint64_t earliest_ms = UINT64_MAX;
    for (const hf_part_id *p = parts; p < parts + count; p++) {
        const uint64_t due_ms =
            p->sale->time.epoch_ms + deadline_ms(deadline_load(record_of(p->sale, p->id)));
        earliest_ms = due_ms < earliest_ms ? due_ms : earliest_ms;
    }
    return earliest_ms;
}

hf_status hf_group_restore_bundle(hf_group *group, const hf_part_id *parts, uint32_t count,
                                  hf_error *error)
{
    if (!group || !parts || count - 1 >= HF_GROUP_MAX_PARTS)
        return hfi_fail(error, HF_INVALID, "a bundle needs a group and 1 to %u parts",
                        HF_GROUP_MAX_PARTS);
    step s = {.is_bundle = true};
    for (uint32_t i = 0; i < count; i++) {
        const hf_status answer = check_part(group, parts, i, error);
        if (answer != HF_OK)
            return answer;
        const uint32_t lifetime_ms = parts[i].sale->max_lifetime_ms;
        if (lifetime_ms && (!s.lifetime_ms || lifetime_ms < s.lifetime_ms))
            s.lifetime_ms = lifetime_ms;
    }
    const hf_status answer = hfi_mirror_make_room_for_bundle(group, parts, count, error);
    if (answer != HF_OK)
        return answer;
    if (!(s.joint = hfi_bundle_take(&group->bundles)))
        return hfi_fail(error, HF_FULL, "the group has its max_bundles already");
    s.due_ms = clamp_ms((int64_t)(earliest_deadline(parts, count) - parts->sale->time.epoch_ms));
    for (const hf_part_id *p = parts; p < parts + count; p++) {
        call c = call_begin(p->sale);
        hfi_step_restore_part(&s, &c, p->id);
    }
    hfi_mirror_bundle(group, parts, count);
    return HF_OK;
}
