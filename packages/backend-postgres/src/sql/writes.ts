import { UNFINISHED } from "./tables.js";

/** New runs, and what an owner writes. `encode.ts` builds the JSON that these take. */
export const WRITES: string = `
CREATE FUNCTION save_step(_run text, _v jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO pipeline_steps VALUES (_run, _v->>0, (_v->>1)::integer, (_v->>2)::integer, _v->>3, _v->>4, _v->>5,
    (_v->>6)::numeric, (_v->>7)::float8, (_v->>8)::float8, _v->>9, _v->>10, (_v->>11)::numeric, (_v->>12)::numeric,
    (_v->>13)::float8, _v->>14, _v->>15)
  ON CONFLICT (run_id, name) DO UPDATE SET status = excluded.status, started_at = excluded.started_at,
    duration_ms = excluded.duration_ms, primary_confidence = excluded.primary_confidence,
    effective_confidence = excluded.effective_confidence, error = excluded.error, model = excluded.model,
    input_tokens = excluded.input_tokens, output_tokens = excluded.output_tokens, cost_usd = excluded.cost_usd,
    detail = excluded.detail, output = excluded.output;
END $$;

CREATE FUNCTION save_label(_v jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO labels VALUES (_v->>'run_id', _v->>'step', _v->>'pipeline_name', _v->>'subject', _v->>'bucket',
    (_v->>'confidence')::float8, (_v->>'label')::float8, (_v->>'rank')::integer)
  ON CONFLICT (run_id, step) DO UPDATE SET label = excluded.label, rank = excluded.rank WHERE excluded.rank >= labels.rank;
END $$;

CREATE FUNCTION insert_run(_v jsonb, _root text, _owner text, _attendant text, _wake bigint, _identity jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO pipeline_runs (id, root_id, pipeline_name, status, owner, wake_at, attendant, turn, identity_key, identity_mark,
    source, team, stage, parent_run_id, parent_step, origin, ancestors, rerun_of, definition_hash, triggered_at, normalised_context)
  VALUES (_v->>'id', _root, _v->>'pipeline_name', CASE WHEN _owner IS NULL THEN 'queued' ELSE 'running' END, _owner, _wake,
    _attendant, _v->>'turn', _identity->>'key', _identity->>'mark', _v->>'source', _v->>'team', _v->>'stage',
    _v->>'parent_run_id', _v->>'parent_step', _v->>'origin', _v->>'ancestors', _v->>'rerun_of', _v->>'definition_hash',
    _v->>'triggered_at', _v->>'normalised_context');
END $$;

-- Stores a new top-level run, unless it is a duplicate or the queue is full. The queue's length is counted when first needed.
CREATE FUNCTION admit(_me text, _op jsonb, _now bigint, INOUT _queued bigint, OUT _result jsonb) LANGUAGE plpgsql AS $$
DECLARE _run jsonb := _op->'row'; _identity jsonb := _op->'identity'; _by text; _claimed boolean; _step jsonb;
BEGIN
  IF _identity->>'since' IS NOT NULL THEN
    SELECT id INTO _by FROM pipeline_runs WHERE identity_key = _identity->>'key'
      AND ((_identity->'outlivesCancel')::boolean OR status <> 'cancelled')
      AND (status IN ${UNFINISHED} OR triggered_at > _identity->>'since' OR identity_mark = _identity->>'mark')
    ORDER BY sequence + 0 DESC LIMIT 1;
    IF FOUND THEN _result := jsonb_build_object('outcome', 'duplicate', 'by', _by); RETURN; END IF;
  END IF;
  _by := turn_holder(_run->>'turn');
  _claimed := (_op->'claim')::boolean AND _by IS NULL;
  IF NOT _claimed THEN
    IF _queued IS NULL THEN SELECT count(*) INTO _queued FROM pipeline_runs WHERE status = 'queued'; END IF;
    IF _queued >= (_op->>'maxQueued')::numeric THEN _result := '{"outcome": "full"}'; RETURN; END IF;
    _queued := _queued + 1;
  END IF;
  PERFORM insert_run(_run, _run->>'id', CASE WHEN _claimed THEN _me END, CASE WHEN (_op->'attend')::boolean THEN _me END,
    CASE WHEN NOT _claimed AND _by IS NULL THEN _now END, _identity);
  FOR _step IN SELECT jsonb_array_elements(_op->'steps') LOOP
    PERFORM save_step(_run->>'id', _step);
    INSERT INTO artifacts SELECT _run->>'id', step, name, text FROM artifacts
    WHERE run_id = _run->>'rerun_of' AND step = _step->>0 ORDER BY sequence;
  END LOOP;
  _result := CASE
    WHEN _by IS NOT NULL THEN jsonb_build_object('outcome', 'blocked', 'by', _by)
    WHEN _claimed THEN jsonb_build_object('outcome', 'claimed', 'lease', jsonb_build_object('runId', _run->'id', 'epoch', 1))
    ELSE '{"outcome": "queued"}' END;
END $$;

-- After a long outage the engine sends again what it could not confirm, so a wait or a child may be there already.
CREATE FUNCTION apply_write(_run text, _w jsonb, _now bigint, _at text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE _v jsonb := _w->'row'; _child text; _blocked boolean;
BEGIN
  CASE _w->>'kind'
  WHEN 'memo' THEN
    INSERT INTO memos VALUES (_run, _w->>'key', _w->>'value') ON CONFLICT (run_id, md5(key)) DO UPDATE SET value = excluded.value;
  WHEN 'artifact' THEN
    INSERT INTO artifacts VALUES (_run, _w->>'step', _w->>'name', _w->>'text')
    ON CONFLICT (run_id, step, md5(name)) DO UPDATE SET text = excluded.text, sequence = excluded.sequence;
  WHEN 'wait' THEN
    INSERT INTO waits VALUES (_v->>0, _v->>1, _v->>2, _v->>3, _v->>4, _v->>5, _v->>6, _v->>7, (_v->>8)::integer, NULL,
      _v->>9, _v->>10, _v->>11, _v->>12) ON CONFLICT DO NOTHING;
  WHEN 'child' THEN
    IF EXISTS (SELECT FROM pipeline_runs WHERE id = _v->>'id') THEN RETURN; END IF;
    _blocked := turn_holder(_v->>'turn') IS NOT NULL;
    PERFORM insert_run(_v, root_id, NULL, attendant, CASE WHEN NOT _blocked THEN 0 END, NULL) FROM pipeline_runs WHERE id = _run;
    IF NOT _blocked THEN RETURN NEXT jsonb_build_array('woken', _v->'id'); END IF;
  WHEN 'notification' THEN
    INSERT INTO notifications VALUES (_run, (_w->>'sequence')::integer, _w->>'body')
    ON CONFLICT (run_id, sequence) DO UPDATE SET body = excluded.body;
  WHEN 'log' THEN
    INSERT INTO run_log VALUES (_run, _w->>'body');
  WHEN 'label' THEN
    PERFORM save_label(_w->'label');
  WHEN 'spend' THEN
    UPDATE pipeline_runs SET total_tokens = total_tokens + (_w->>'tokens')::numeric,
      total_cost_usd = coalesce(total_cost_usd + (_w->>'costUsd')::float8, total_cost_usd, (_w->>'costUsd')::float8)
    WHERE id = ANY (ARRAY(SELECT jsonb_array_elements_text(_w->'runIds')));
  WHEN 'withdraw' THEN
    RETURN QUERY SELECT * FROM close_waits(_run, _w->>'as', _now, _at, _step => _w->>'step');
    FOR _child IN SELECT id FROM pipeline_runs WHERE parent_run_id = _run AND parent_step = _w->>'step' ORDER BY sequence + 0 LOOP
      RETURN QUERY SELECT * FROM cancel_run(_child, _w->>'reason', _now, _at);
    END LOOP;
  WHEN 'end' THEN
    RETURN QUERY SELECT * FROM end_run(_run, _w->>'status', _w->>'reason', _w->>'finalStep', _now, _at);
  WHEN 'release' THEN
    RETURN QUERY SELECT * FROM release_run(_run, (_w->>'wakeAt')::numeric::bigint, (_w->>'cutOff')::boolean, _now);
  END CASE;
END $$;
`;
