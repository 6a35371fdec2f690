import { UNFINISHED } from "./tables.js";
import { NOTICE_DELAY_MS } from "./transitions.js";

/** Labels stay, so that calibration outlives the retention period. */
const PRUNED_TABLES = ["pipeline_steps", "memos", "artifacts", "notifications", "run_log", "waits", "feedback"];

/** The condition under which the process `me` may take a run. Both are SQL expressions. */
export function attendance(me: string, attendedOnly: string): string {
  return `(attendant = ${me} OR (NOT ${attendedOnly} AND (attendant IS NULL OR attendant NOT IN (SELECT id FROM owners))))`;
}

/** One branch for each method of the journal that writes. Each operation gives its effects, and then `["done", result]`. */
export const OPERATIONS: string = `
CREATE FUNCTION lock_key(_name text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$ SELECT hashtextextended(_name, 1400139879) $$;

CREATE FUNCTION prune(_before text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE _root text; _tree text[]; _count integer := 0;
BEGIN
  FOR _root IN SELECT id FROM pipeline_runs WHERE completed_at < _before AND parent_run_id IS NULL AND owner IS NULL
    AND wake_at IS NULL AND status NOT IN ${UNFINISHED} ORDER BY sequence LIMIT 200
  LOOP
    CONTINUE WHEN NOT pg_try_advisory_xact_lock(lock_key(_root));
    _tree := tree(_root);
    ${PRUNED_TABLES.map((table) => `DELETE FROM ${table} WHERE run_id = ANY (_tree);`).join("\n")}
    DELETE FROM pipeline_runs WHERE id = ANY (_tree);
    _count := _count + FOUND::integer;
  END LOOP;
  RETURN _count;
END $$;

CREATE FUNCTION apply_operations(_me text, _ops jsonb, _roots text[]) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE
  _op jsonb; _run text; _now bigint; _at text; _result jsonb; _item jsonb; _found record; _status text; _ids text[];
  _queued bigint; _lost_leases jsonb := '[]';
BEGIN
  FOR _op IN SELECT jsonb_array_elements(_ops) LOOP
    _run := _op->>'run'; _now := (_op->>'now')::numeric; _at := _op->>'at'; _result := NULL;
    IF _op->>'kind' <> 'create' THEN _queued := NULL; END IF;
    IF _op ? 'lease' THEN
      SELECT status INTO _status FROM pipeline_runs WHERE id = _run AND epoch = (_op->'epoch')::integer AND owner || '' IS NOT NULL;
      IF NOT FOUND OR _lost_leases @> (_op->'lease') OR (_status = 'cancelled' AND NOT (_op->'afterCancel')::boolean) THEN
        _lost_leases := _lost_leases || (_op->'lease');
        RETURN NEXT '["lost"]';
        CONTINUE;
      END IF;
    END IF;

    CASE _op->>'kind'
    WHEN 'record' THEN
      FOR _item IN SELECT jsonb_array_elements(_op->'writes') LOOP
        IF _item->>'kind' = 'step' THEN PERFORM save_step(_run, _item->'row');
        ELSE RETURN QUERY SELECT * FROM apply_write(_run, _item, _now, _at);
        END IF;
      END LOOP;
    WHEN 'create' THEN
      SELECT * INTO _queued, _result FROM admit(_me, _op, _now, _queued);
    WHEN 'claim' THEN
      SELECT jsonb_build_object('epoch', epoch + 1, 'cutOffAt', cut_off_at, 'resumed', resumed = 1) INTO _result
      FROM pipeline_runs WHERE id = _run
        AND (owner || '' = _me OR (owner IS NULL AND wake_at <= _now AND ${attendance("_me", "(_op->'attendedOnly')::boolean")}));
      IF FOUND THEN
        UPDATE pipeline_runs SET owner = _me, epoch = epoch + 1, wake_at = NULL, resumed = 0,
          status = CASE WHEN status IN ('queued', 'waiting') THEN 'running' ELSE status END WHERE id = _run;
        RETURN QUERY SELECT * FROM close_waits(_run, 'expired', _now, _at, _overdue => true);
      END IF;
    WHEN 'refresh' THEN
      UPDATE pipeline_runs SET wake_at = NULL WHERE id = _run AND wake_at + 0 IS NOT NULL;
      RETURN QUERY SELECT * FROM close_waits(_run, 'expired', _now, _at, _overdue => true);
      _ids := ARRAY(SELECT jsonb_array_elements_text(_op->'ids'));
      _result := jsonb_build_object(
        'waits', ARRAY(SELECT to_jsonb(waits) FROM waits WHERE token = ANY (_ids)),
        'children', ARRAY(SELECT to_jsonb(child) FROM (
          SELECT id, status, reason, completed_at, final_step, origin FROM pipeline_runs WHERE id = ANY (_ids)) child));
    WHEN 'cancel' THEN
      RETURN QUERY SELECT * FROM cancel_run(_run, _op->>'reason', _now, _at);
    WHEN 'resume' THEN
      RETURN QUERY SELECT * FROM resume_tree(_run, CASE WHEN (_op->'attend')::boolean THEN _me END);
    WHEN 'settle' THEN
      -- The decision was made outside the transaction, and holds only if the wait is still as it was seen.
      SELECT status, expires_at, data INTO _found FROM waits WHERE token = _op->>'token';
      _status := CASE WHEN _found.status IS DISTINCT FROM 'open' THEN 'closed' WHEN _found.expires_at <= _at THEN 'overdue'
        WHEN _found.data = _op->>'seen' THEN 'decided' ELSE 'changed' END;
      IF _status = 'overdue' THEN
        RETURN QUERY SELECT * FROM close_waits(_run, 'expired', _now, _at, _overdue => true);
        RETURN QUERY SELECT * FROM wake_run(_run);
      ELSIF _status = 'decided' THEN
        UPDATE waits SET data = _op->>'data', value = coalesce(_op->>'value', 'null') WHERE token = _op->>'token';
        INSERT INTO run_log VALUES (_run, _op->>'log');
        IF _op ? 'value' THEN
          RETURN QUERY SELECT * FROM close_waits(_run, 'settled', _now, _at, _token => _op->>'token');
          RETURN QUERY SELECT * FROM wake_run(_run);
        END IF;
      END IF;
      SELECT jsonb_build_object('outcome', _status, 'wait', to_jsonb(waits)) INTO _result FROM waits WHERE token = _op->>'token';
    WHEN 'announce' THEN
      UPDATE waits SET announced = 1, receipt = _op->>'receipt', notice_at = CASE WHEN status <> 'open' THEN _now END
      WHERE token = _op->>'token' RETURNING to_jsonb(waits) INTO _result;
    WHEN 'takeNotices' THEN
      WITH taken AS (
        UPDATE waits SET notice_at = _now + ${NOTICE_DELAY_MS} WHERE token = ANY (ARRAY(
          SELECT token FROM waits WHERE notice_at <= _now AND _op->'executors' ? executor
            AND (NOT _op ? 'runIds' OR _op->'runIds' ? run_id) LIMIT 100 FOR UPDATE SKIP LOCKED))
        RETURNING *)
      SELECT coalesce(jsonb_agg(taken ORDER BY sequence), '[]') INTO _result FROM taken;
    WHEN 'finishNotice' THEN
      UPDATE waits SET notice_at = NULL WHERE token = _op->>'token';
    WHEN 'holdLock' THEN
      INSERT INTO locks VALUES (_op->>'name', _me) ON CONFLICT DO NOTHING;
      _result := to_jsonb(EXISTS (SELECT FROM locks WHERE name = _op->>'name' AND owner = _me));
    WHEN 'feedback' THEN
      INSERT INTO feedback VALUES (_run, _op->>'step', _op->>'body')
      ON CONFLICT (run_id, step) DO UPDATE SET body = excluded.body, sequence = excluded.sequence;
      PERFORM save_label(value) FROM jsonb_array_elements(_op->'labels');
    WHEN 'prune' THEN
      _result := to_jsonb(prune(_op->>'before'));
    WHEN 'leave' THEN
      PERFORM remove_owner(_me, now(), _roots);
      DELETE FROM last_commits WHERE writer = _me;
    WHEN 'reap' THEN
      DELETE FROM last_commits WHERE writer = ANY (ARRAY(
        SELECT writer FROM last_commits WHERE made_at < now() - interval '7 days' FOR UPDATE SKIP LOCKED));
    END CASE;
    RETURN NEXT jsonb_build_array('done', _result);
  END LOOP;
END $$;
`;
