package dev.lakeplan.distribution.server;

import org.eclipse.jetty.server.Request;

/** A request's place among those that run. Only the request's own thread uses it. */
interface Place {
  /** The place of a request that is not counted among them. */
  Place NONE =
      new Place() {
        @Override
        public boolean leave() {
          return true;
        }

        @Override
        public void resume() {}
      };

  /** Lets another request run while this one waits; false if too many wait like that already. */
  boolean leave();

  /** Takes the next free place, if this one was left. */
  void resume();

  static Place of(Request request) {
    return request.getAttribute(Place.class.getName()) instanceof Place place ? place : NONE;
  }
}
