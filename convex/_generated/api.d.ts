/* eslint-disable */
/**
 * Generated `api` utility.
 *
 * THIS CODE IS AUTOMATICALLY GENERATED.
 *
 * To regenerate, run `npx convex dev`.
 * @module
 */

import type {
  ApiFromModules,
  FilterApi,
  FunctionReference,
} from "convex/server";
import type * as apiKeys from "../apiKeys.js";
import type * as auth from "../auth.js";
import type * as board from "../board.js";
import type * as client_session from "../client/session.js";
import type * as conversation from "../conversation.js";
import type * as crons from "../crons.js";
import type * as devices from "../devices.js";
import type * as domain_automation from "../domain/automation.js";
import type * as domain_board from "../domain/board.js";
import type * as domain_checkpoint from "../domain/checkpoint.js";
import type * as domain_checks from "../domain/checks.js";
import type * as domain_clerk from "../domain/clerk.js";
import type * as domain_credential from "../domain/credential.js";
import type * as domain_deployments from "../domain/deployments.js";
import type * as domain_derive from "../domain/derive.js";
import type * as domain_files from "../domain/files.js";
import type * as domain_followUpText from "../domain/followUpText.js";
import type * as domain_followUps from "../domain/followUps.js";
import type * as domain_github from "../domain/github.js";
import type * as domain_input from "../domain/input.js";
import type * as domain_limits from "../domain/limits.js";
import type * as domain_names from "../domain/names.js";
import type * as domain_notifications from "../domain/notifications.js";
import type * as domain_pagePolicy from "../domain/pagePolicy.js";
import type * as domain_polling from "../domain/polling.js";
import type * as domain_pullRequest from "../domain/pullRequest.js";
import type * as domain_refusal from "../domain/refusal.js";
import type * as domain_report from "../domain/report.js";
import type * as domain_repository from "../domain/repository.js";
import type * as domain_reviews from "../domain/reviews.js";
import type * as domain_roles from "../domain/roles.js";
import type * as domain_run from "../domain/run.js";
import type * as domain_scheduling from "../domain/scheduling.js";
import type * as domain_search from "../domain/search.js";
import type * as domain_status from "../domain/status.js";
import type * as domain_transcript from "../domain/transcript.js";
import type * as domain_version from "../domain/version.js";
import type * as files from "../files.js";
import type * as github_access from "../github/access.js";
import type * as github_app from "../github/app.js";
import type * as github_appAuth from "../github/appAuth.js";
import type * as github_client from "../github/client.js";
import type * as github_connection from "../github/connection.js";
import type * as github_intake from "../github/intake.js";
import type * as github_payloads from "../github/payloads.js";
import type * as github_pulls from "../github/pulls.js";
import type * as github_readChecks from "../github/readChecks.js";
import type * as github_readRemarks from "../github/readRemarks.js";
import type * as github_readRepository from "../github/readRepository.js";
import type * as github_readSubjects from "../github/readSubjects.js";
import type * as github_reader from "../github/reader.js";
import type * as github_repositories from "../github/repositories.js";
import type * as github_sync from "../github/sync.js";
import type * as github_webhook from "../github/webhook.js";
import type * as hosts from "../hosts.js";
import type * as http from "../http.js";
import type * as issues from "../issues.js";
import type * as members from "../members.js";
import type * as model_access from "../model/access.js";
import type * as model_activity from "../model/activity.js";
import type * as model_apiKeys from "../model/apiKeys.js";
import type * as model_blockers from "../model/blockers.js";
import type * as model_cards from "../model/cards.js";
import type * as model_checkpoints from "../model/checkpoints.js";
import type * as model_connections from "../model/connections.js";
import type * as model_credentials from "../model/credentials.js";
import type * as model_deadlines from "../model/deadlines.js";
import type * as model_deliveries from "../model/deliveries.js";
import type * as model_details from "../model/details.js";
import type * as model_devices from "../model/devices.js";
import type * as model_files from "../model/files.js";
import type * as model_fleet from "../model/fleet.js";
import type * as model_followUps from "../model/followUps.js";
import type * as model_hosts from "../model/hosts.js";
import type * as model_invitations from "../model/invitations.js";
import type * as model_issues from "../model/issues.js";
import type * as model_keys from "../model/keys.js";
import type * as model_labels from "../model/labels.js";
import type * as model_leases from "../model/leases.js";
import type * as model_listing from "../model/listing.js";
import type * as model_members from "../model/members.js";
import type * as model_messages from "../model/messages.js";
import type * as model_notifications from "../model/notifications.js";
import type * as model_openings from "../model/openings.js";
import type * as model_orders from "../model/orders.js";
import type * as model_orphans from "../model/orphans.js";
import type * as model_patch from "../model/patch.js";
import type * as model_projects from "../model/projects.js";
import type * as model_publicUrls from "../model/publicUrls.js";
import type * as model_pullRequestViews from "../model/pullRequestViews.js";
import type * as model_pullRequests from "../model/pullRequests.js";
import type * as model_questions from "../model/questions.js";
import type * as model_queue from "../model/queue.js";
import type * as model_readings_pull from "../model/readings/pull.js";
import type * as model_readings_repository from "../model/readings/repository.js";
import type * as model_readings_result from "../model/readings/result.js";
import type * as model_readings_source from "../model/readings/source.js";
import type * as model_readings_stored from "../model/readings/stored.js";
import type * as model_reconcile from "../model/reconcile.js";
import type * as model_recovery from "../model/recovery.js";
import type * as model_remarks from "../model/remarks.js";
import type * as model_reports from "../model/reports.js";
import type * as model_repositories from "../model/repositories.js";
import type * as model_requests from "../model/requests.js";
import type * as model_rows from "../model/rows.js";
import type * as model_runs from "../model/runs.js";
import type * as model_search from "../model/search.js";
import type * as model_secrets from "../model/secrets.js";
import type * as model_sources from "../model/sources.js";
import type * as model_state from "../model/state.js";
import type * as model_timeline from "../model/timeline.js";
import type * as model_transcript from "../model/transcript.js";
import type * as model_watches from "../model/watches.js";
import type * as model_workspaces from "../model/workspaces.js";
import type * as projects from "../projects.js";
import type * as recovery from "../recovery.js";
import type * as runs from "../runs.js";
import type * as secrets from "../secrets.js";
import type * as setup from "../setup.js";
import type * as tables_github from "../tables/github.js";
import type * as tables_issues from "../tables/issues.js";
import type * as tables_notifications from "../tables/notifications.js";
import type * as tables_people from "../tables/people.js";
import type * as tables_together from "../tables/together.js";
import type * as workspaces from "../workspaces.js";

/**
 * A utility for referencing Convex functions in your app's API.
 *
 * Usage:
 * ```js
 * const myFunctionReference = api.myModule.myFunction;
 * ```
 */
declare const fullApi: ApiFromModules<{
  apiKeys: typeof apiKeys;
  auth: typeof auth;
  board: typeof board;
  "client/session": typeof client_session;
  conversation: typeof conversation;
  crons: typeof crons;
  devices: typeof devices;
  "domain/automation": typeof domain_automation;
  "domain/board": typeof domain_board;
  "domain/checkpoint": typeof domain_checkpoint;
  "domain/checks": typeof domain_checks;
  "domain/clerk": typeof domain_clerk;
  "domain/credential": typeof domain_credential;
  "domain/deployments": typeof domain_deployments;
  "domain/derive": typeof domain_derive;
  "domain/files": typeof domain_files;
  "domain/followUpText": typeof domain_followUpText;
  "domain/followUps": typeof domain_followUps;
  "domain/github": typeof domain_github;
  "domain/input": typeof domain_input;
  "domain/limits": typeof domain_limits;
  "domain/names": typeof domain_names;
  "domain/notifications": typeof domain_notifications;
  "domain/pagePolicy": typeof domain_pagePolicy;
  "domain/polling": typeof domain_polling;
  "domain/pullRequest": typeof domain_pullRequest;
  "domain/refusal": typeof domain_refusal;
  "domain/report": typeof domain_report;
  "domain/repository": typeof domain_repository;
  "domain/reviews": typeof domain_reviews;
  "domain/roles": typeof domain_roles;
  "domain/run": typeof domain_run;
  "domain/scheduling": typeof domain_scheduling;
  "domain/search": typeof domain_search;
  "domain/status": typeof domain_status;
  "domain/transcript": typeof domain_transcript;
  "domain/version": typeof domain_version;
  files: typeof files;
  "github/access": typeof github_access;
  "github/app": typeof github_app;
  "github/appAuth": typeof github_appAuth;
  "github/client": typeof github_client;
  "github/connection": typeof github_connection;
  "github/intake": typeof github_intake;
  "github/payloads": typeof github_payloads;
  "github/pulls": typeof github_pulls;
  "github/readChecks": typeof github_readChecks;
  "github/readRemarks": typeof github_readRemarks;
  "github/readRepository": typeof github_readRepository;
  "github/readSubjects": typeof github_readSubjects;
  "github/reader": typeof github_reader;
  "github/repositories": typeof github_repositories;
  "github/sync": typeof github_sync;
  "github/webhook": typeof github_webhook;
  hosts: typeof hosts;
  http: typeof http;
  issues: typeof issues;
  members: typeof members;
  "model/access": typeof model_access;
  "model/activity": typeof model_activity;
  "model/apiKeys": typeof model_apiKeys;
  "model/blockers": typeof model_blockers;
  "model/cards": typeof model_cards;
  "model/checkpoints": typeof model_checkpoints;
  "model/connections": typeof model_connections;
  "model/credentials": typeof model_credentials;
  "model/deadlines": typeof model_deadlines;
  "model/deliveries": typeof model_deliveries;
  "model/details": typeof model_details;
  "model/devices": typeof model_devices;
  "model/files": typeof model_files;
  "model/fleet": typeof model_fleet;
  "model/followUps": typeof model_followUps;
  "model/hosts": typeof model_hosts;
  "model/invitations": typeof model_invitations;
  "model/issues": typeof model_issues;
  "model/keys": typeof model_keys;
  "model/labels": typeof model_labels;
  "model/leases": typeof model_leases;
  "model/listing": typeof model_listing;
  "model/members": typeof model_members;
  "model/messages": typeof model_messages;
  "model/notifications": typeof model_notifications;
  "model/openings": typeof model_openings;
  "model/orders": typeof model_orders;
  "model/orphans": typeof model_orphans;
  "model/patch": typeof model_patch;
  "model/projects": typeof model_projects;
  "model/publicUrls": typeof model_publicUrls;
  "model/pullRequestViews": typeof model_pullRequestViews;
  "model/pullRequests": typeof model_pullRequests;
  "model/questions": typeof model_questions;
  "model/queue": typeof model_queue;
  "model/readings/pull": typeof model_readings_pull;
  "model/readings/repository": typeof model_readings_repository;
  "model/readings/result": typeof model_readings_result;
  "model/readings/source": typeof model_readings_source;
  "model/readings/stored": typeof model_readings_stored;
  "model/reconcile": typeof model_reconcile;
  "model/recovery": typeof model_recovery;
  "model/remarks": typeof model_remarks;
  "model/reports": typeof model_reports;
  "model/repositories": typeof model_repositories;
  "model/requests": typeof model_requests;
  "model/rows": typeof model_rows;
  "model/runs": typeof model_runs;
  "model/search": typeof model_search;
  "model/secrets": typeof model_secrets;
  "model/sources": typeof model_sources;
  "model/state": typeof model_state;
  "model/timeline": typeof model_timeline;
  "model/transcript": typeof model_transcript;
  "model/watches": typeof model_watches;
  "model/workspaces": typeof model_workspaces;
  projects: typeof projects;
  recovery: typeof recovery;
  runs: typeof runs;
  secrets: typeof secrets;
  setup: typeof setup;
  "tables/github": typeof tables_github;
  "tables/issues": typeof tables_issues;
  "tables/notifications": typeof tables_notifications;
  "tables/people": typeof tables_people;
  "tables/together": typeof tables_together;
  workspaces: typeof workspaces;
}>;
export declare const api: FilterApi<
  typeof fullApi,
  FunctionReference<any, "public">
>;
export declare const internal: FilterApi<
  typeof fullApi,
  FunctionReference<any, "internal">
>;
