import { UNFINISHED } from "./tables.js";

/** How long a wait's notice is held back for an announcement on its way, or for another process that took it. */
export const NOTICE_DELAY_MS = 30_000;

/**
 * Changes of state that reach beyond one row. Each gives its effects as rows of `[kind, run id]`, and expects the
 * caller to hold the locks. `_now` is the engine's time in epoch milliseconds, and `_at` is the same as text.
 */
export const TRANSITIONS: string = `
CREATE FUNCTION tree(_run text) RETURNS text[] LANGUAGE sql STABLE AS $$
  WITH RECURSIVE found (id) AS (
    SELECT _run COLLATE "C" UNION ALL SELECT child.id FROM pipeline_runs child JOIN found ON child.parent_run_id = found.id)
  SELECT array_agg(id) FROM found
$$;

CREATE FUNCTION wake_run(_run text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
  UPDATE pipeline_runs SET wake_at = 0 WHERE id = _run AND status || '' IN ('running', 'waiting');
  IF FOUND THEN RETURN NEXT jsonb_build_array('woken', _run); END IF;
END $$;

CREATE FUNCTION close_waits(
  _run text, _status text, _now bigint, _at text, _step text = NULL, _token text = NULL, _overdue boolean = false
) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
BEGIN
  UPDATE waits SET status = _status, closed_at = _at, notice_at = _now + (1 - announced) * ${NOTICE_DELAY_MS}
  WHERE run_id = _run AND status || '' = 'open' AND step = coalesce(_step, step) AND token = coalesce(_token, token)
    AND (NOT _overdue OR expires_at <= _at);
  IF FOUND THEN RETURN NEXT jsonb_build_array('closedWaits', _run); END IF;
END $$;

-- The oldest run with a key holds its turn.
CREATE FUNCTION turn_holder(_turn text) RETURNS text LANGUAGE plpgsql STRICT AS $$
BEGIN
  RETURN (SELECT id FROM pipeline_runs WHERE hashtext(turn) = hashtext(_turn) AND turn = _turn ORDER BY sequence LIMIT 1);
END $$;

CREATE FUNCTION release_run(_run text, _wake bigint, _cut_off boolean, _now bigint) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE _was record; _next text;
BEGIN
  SELECT status, wake_at, turn INTO _was FROM pipeline_runs WHERE id = _run;
  IF _was.status = 'running' THEN
    _wake := coalesce(_was.wake_at, _wake);
    UPDATE pipeline_runs SET owner = NULL, status = 'waiting', wake_at = _wake,
      cut_off_at = CASE WHEN _cut_off THEN _now ELSE cut_off_at END WHERE id = _run;
    IF _wake <= _now THEN RETURN NEXT jsonb_build_array('woken', _run); END IF;
    RETURN;
  END IF;
  -- A run that was cut off after its verdict may still owe notifications.
  UPDATE pipeline_runs SET owner = NULL, wake_at = CASE WHEN _cut_off AND status <> 'cancelled' THEN _wake END,
    turn = CASE WHEN status = 'interrupted' THEN turn END WHERE id = _run;
  IF _was.turn IS NULL OR _was.status = 'interrupted' THEN RETURN; END IF;
  _next := turn_holder(_was.turn);
  UPDATE pipeline_runs SET wake_at = 0 WHERE id = _next AND status || '' = 'queued' AND wake_at IS NULL;
  IF FOUND THEN RETURN NEXT jsonb_build_array('woken', _next); END IF;
END $$;

CREATE FUNCTION end_run(_run text, _status text, _reason text, _final_step text, _now bigint, _at text)
RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE _other text;
BEGIN
  UPDATE pipeline_runs SET status = _status, reason = _reason, final_step = _final_step, wake_at = NULL,
    completed_at = CASE WHEN _status <> 'interrupted' THEN _at END WHERE id = _run RETURNING parent_run_id INTO _other;
  IF _other IS NOT NULL THEN RETURN QUERY SELECT * FROM wake_run(_other); END IF;
  -- A run that reached its end by itself has nothing open.
  IF _status IN ('interrupted', 'completed') THEN RETURN; END IF;
  UPDATE pipeline_steps SET status = 'cancelled' WHERE run_id = _run AND status IN ${UNFINISHED};
  RETURN QUERY SELECT * FROM close_waits(_run, 'cancelled', _now, _at);
  FOR _other IN SELECT id FROM pipeline_runs WHERE parent_run_id = _run ORDER BY sequence + 0 LOOP
    RETURN QUERY SELECT * FROM cancel_run(_other, format('The parent run %s ended as %s.', _run, _status), _now, _at);
  END LOOP;
END $$;

CREATE FUNCTION cancel_run(_run text, _reason text, _now bigint, _at text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE _owner text;
BEGIN
  SELECT owner INTO _owner FROM pipeline_runs WHERE id = _run AND status || '' IN ${UNFINISHED};
  IF NOT FOUND THEN RETURN; END IF;
  RETURN QUERY SELECT * FROM end_run(_run, 'cancelled', _reason, NULL, _now, _at);
  RETURN NEXT jsonb_build_array('cancelled', _run);
  -- An owner keeps the turn until it has stopped its step.
  IF _owner IS NULL THEN RETURN QUERY SELECT * FROM release_run(_run, NULL, false, _now); END IF;
END $$;

CREATE FUNCTION resume_tree(_run text, _attendant text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE _tree text[] := tree(_run);
BEGIN
  -- A live attendant would not hear of runs taken from it, so it keeps them.
  UPDATE pipeline_runs SET attendant = _attendant WHERE id = ANY (_tree) AND owner IS NULL
    AND (attendant IS NULL OR attendant NOT IN (SELECT id FROM owners) OR status = 'interrupted');
  RETURN QUERY UPDATE pipeline_runs SET resumed = 1, wake_at = 0,
      reason = CASE WHEN status <> 'interrupted' THEN reason END,
      status = CASE WHEN status <> 'interrupted' THEN status WHEN owner IS NULL THEN 'waiting' ELSE 'running' END
    WHERE id = ANY (_tree)
      AND (status || '' = 'interrupted' OR (owner IS NULL AND (status IN ('running', 'waiting') OR wake_at IS NOT NULL)))
    RETURNING jsonb_build_array('woken', id);
END $$;

-- Frees what an owner has in the trees that are locked, and forgets the owner once it has nothing.
CREATE FUNCTION remove_owner(_owner text, _last_alive timestamptz, _roots text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE pipeline_runs SET owner = NULL, epoch = epoch + 1, wake_at = 0, cut_off_at = extract(epoch FROM _last_alive) * 1000
  WHERE owner = _owner AND root_id = ANY (_roots);
  DELETE FROM locks WHERE owner = _owner;
  DELETE FROM owners WHERE id = _owner AND NOT EXISTS (SELECT FROM pipeline_runs WHERE owner = _owner);
END $$;
`;
