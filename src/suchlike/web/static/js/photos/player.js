// Plays a clip over its still picture in the large view, where the browser can.

import { photoRoute, url } from "../core/api.js";
import { h } from "../core/dom.js";

const CANNOT =
  "This browser cannot play the clip, or its file is away. Open the file in a video player.";

export class Player {
  #frame;
  #onFailure;
  #video = null;

  constructor(frame, onFailure) {
    this.#frame = frame;
    this.#onFailure = onFailure;
  }

  get isOpen() {
    return Boolean(this.#video);
  }

  /** The seconds at which it was paused, or null. Where it merely ended, nobody chose the moment. */
  get time() {
    const video = this.#video;
    const chosen = video?.readyState && video.paused && !video.ended;
    return chosen ? Number(video.currentTime.toFixed(2)) : null;
  }

  open(photo, time) {
    const video = (this.#video = h("video", { controls: true, autoplay: true, playsInline: true }));
    const fail = () => {
      if (video !== this.#video) return;
      this.close();
      this.#onFailure(CANNOT);
    };
    video.onerror = fail;
    // A browser that knows only the sound's codec reports no error.
    video.onloadedmetadata = () => video.videoWidth || fail();
    video.onpointerdown = (event) => event.stopPropagation(); // It would start a box.
    video.src = `${url(`${photoRoute(photo)}/video`)}#t=${time}`;
    this.#frame.append(video);
  }

  pause() {
    this.#video.pause();
  }

  toggle() {
    if (this.#video.paused) this.#video.play().catch(() => {});
    else this.pause();
  }

  close() {
    const video = this.#video;
    this.#video = null;
    video?.removeAttribute("src");
    video?.load(); // That ends its download, and frees the connection.
    video?.remove();
  }
}
